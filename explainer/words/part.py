"""What the parts of a report share."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from string import ascii_uppercase
from typing import TypeVar, cast

from explainer.findings.cautions import Caution, Verdict, cautions, skill, verdict
from explainer.findings.factors import factor_spotlights
from explainer.findings.groups import Group
from explainer.findings.performance import Detection, Performance
from explainer.findings.priority import Priority, more_often_than_not, priority
from explainer.findings.segments import Segment
from explainer.findings.spotlight import Spotlight, leaves_out_many, near_to, spotlight, spotlights
from explainer.findings.summary import Findings
from explainer.model.tallies import Outcomes
from explainer.words import numbers, verbs
from explainer.words.blocks import Tone
from explainer.words.conditions import Phrasing
from explainer.words.outcome_names import as_a_whole
from explainer.words.sentences import record_sentence
from explainer.words.who import PREPOSITION, short_name
from explainer.words.wording import Wording

NOTHING = "–"
VISIBLE_LEAD = 0.05
FAR_CLOSER = 0.6  # of the model's error


Value = TypeVar("Value")


def shared(work_out: Callable[["Part"], Value]) -> cached_property[Value]:
    """A property that is worked out once for all the parts of a report."""

    def remembered(part: "Part") -> Value:
        known, key = part.wording.worked_out, (part.findings, work_out)
        if key not in known:
            known[key] = work_out(part)
        return cast(Value, known[key])

    return cached_property(remembered)


def _is_no_noun(name: str) -> bool:
    """ "Relies most on in a town" and "relies most on married" are not English."""
    is_a_verb = re.match(r"(is|has) |[\w-]+[^\We]ed$", name) or verbs.is_past(name)
    return bool(PREPOSITION.match(name) or is_a_verb)


@dataclass(frozen=True)
class Part:
    findings: Findings
    wording: Wording

    def say(self, key: str, **values: object) -> str:
        return self.wording.say(key, **values)

    @cached_property
    def phrasing(self) -> Phrasing:
        return Phrasing(self.wording, on_page=True)

    @cached_property
    def phrasing_of_rows(self) -> Phrasing:
        """For figures counted on the rows, which need no word of blanks that none of them has."""
        schema = self.findings.evidence.as_met or self.wording.schema
        return Phrasing(self.wording.about(schema), on_page=True)

    @shared
    def cautions(self) -> tuple[Caution, ...]:
        return cautions(self.findings)

    @cached_property
    def verdict(self) -> Verdict:
        return verdict(self.findings, self.cautions)

    def caution(self, kind: str) -> Caution | None:
        return next((each for each in self.cautions if each.kind == kind), None)

    def is_judged_despite(self, *kinds: str) -> bool:
        """Whether there is a test to go by, and no warning that takes its meaning away."""
        serious = {each.kind for each in self.cautions if each.is_serious}
        return bool(self.findings.on_new) and serious <= {"weak", "never_predicts", *kinds}

    @property
    def has_failed(self) -> bool:
        """It is no better than a guess, or its test is too small to show that it is."""
        return self.caution("no_better_than_guessing") is not None

    @property
    def has_memorised(self) -> bool:
        return any(each.kind == "overfit" and each.is_serious for each in self.cautions)

    @property
    def is_a_mere_guess(self) -> bool:
        """It failed, and shows no lead that a reader would take for one."""
        best, focus = self.findings.performance, self.findings.focus
        if self.verdict != "unreliable" or best is None:
            return False
        is_either_or = focus is not None and len(self.findings.schema.classes) == 2
        if is_either_or and self.flags_at_random(best.detection(focus or 0)):
            return True
        return best.lead <= VISIBLE_LEAD * best.baseline_error

    @property
    def is_worse_than_a_guess(self) -> bool:
        test = self.findings.on_new if self.findings.focus is None else None
        return self.is_a_mere_guess and test is not None and test.lead < -test.answers.margin

    def flags_at_random(self, found: Detection) -> bool:
        return (
            self.has_two_rates(found) and found.rate_flagged < found.rate_of_rest + VISIBLE_LEAD / 2
        )

    @property
    def is_unconfirmed(self) -> bool:
        """It beat a guess in the test, but on too few cases to rule out luck."""
        test = self.findings.on_new
        if test is None or self.priority or not self.caution("weak"):
            return False
        return self.verdict == "use_with_care" and skill(test, self.findings.focus) == "unproven"

    @property
    def only_sorts_numbers(self) -> bool:
        """Its figures were no closer than a guess, and no segment's average held in the test.

        For a skewed number, sound averages can be further from most cases than the median is.
        """
        test, is_number = self.findings.on_new, self.findings.schema.is_regression
        is_judged = is_number and test and test.is_conclusive and not self.has_failed
        return bool(
            is_judged and test and test.lead <= 0 and not (self.spotlit and self.spotlit.tested)
        )

    @property
    def is_bad_news(self) -> bool:
        """Page one then says only that, and gives no segments to be read as findings."""
        return self.has_failed or self.only_sorts_numbers

    @property
    def equation_is_far_closer(self) -> bool:
        findings, contest = self.findings, self.findings.contest
        if contest is None or not findings.schema.is_regression or findings.is_equation:
            return False
        is_clear = contest.tree - contest.other > contest.margin
        is_judged = findings.on_new is not None and not self.has_failed
        return is_judged and is_clear and contest.other < FAR_CLOSER * contest.tree

    @shared
    def priority(self) -> Priority | None:
        """The segments to put first, where there is reason to put any."""
        found = priority(self.findings, self.wording.config.costs)
        is_sound = found and found.held and min(found.ratios) > 1 and not self.has_failed
        return found if is_sound else None

    @property
    def no_segment_held(self) -> bool:
        """There is an outcome to locate, and the test bore out no segment as where it is."""
        findings, test = self.findings, self.findings.on_new
        if findings.focus is None or findings.focus in findings.rare_classes or self.priority:
            return False
        return test is not None and test.is_conclusive and len(findings.segments) > 1

    @shared
    def spotlit(self) -> Spotlight | None:
        """The cases that the headline is about. They have conditions only if those read briefly."""
        findings = self.findings
        if self.priority:
            own = spotlight(findings, self.priority.segments, findings.focus)
            near: Iterable[Spotlight] = near_to(findings, self.priority.segments)
            if more_often_than_not(self.priority, findings):  # which is then the plainer headline
                near = (each for each in near if len(each.conditions) == 1)
            named = self._first_named(chain([own], near, factor_spotlights(findings)))
            return named or (own and replace(own, conditions=()))
        if self.has_failed or findings.focus is not None:
            return None
        if findings.has_many_verdicts:
            return self._first_named(spotlights(findings))
        return self._first_named([*spotlights(findings), *factor_spotlights(findings)])

    def _first_named(self, options: Iterable[Spotlight | None]) -> Spotlight | None:
        return next((s for s in options if s and self.name_of(s)), None)

    def name_of(self, found: Spotlight) -> str:
        narrow = [c.column for c in found.conditions if leaves_out_many(self.findings, found, c)]
        return short_name(self.phrasing_of_rows, found.conditions, narrow)

    @property
    def first_page_cautions(self) -> list[Caution]:
        """Beside segments that held, page one gives the counts that "weak" would only sum up."""
        if (
            self.verdict == "ranks_only"
            and (self.priority or self.spotlit)
            and self.findings.on_new
        ):
            return []
        beside_the_point: tuple[str, ...] = ()
        if self.is_bad_news or self.is_unconfirmed:
            beside_the_point = "seldom_finds", "never_predicts", "small_groups"
            beside_the_point += ("weak",) if self.only_sorts_numbers else ()  # it is the headline
        elif self.has_memorised:
            beside_the_point = "small_groups", "weak"  # how it memorised, and what came of that
        return [c for c in self.cautions if c.is_serious and c.kind not in beside_the_point]

    def tone(self, segment: Segment) -> Tone:
        findings = self.findings
        if self.is_bad_news or segment.is_rest:
            return "grey"
        if findings.has_many_verdicts:
            return int(segment.group.prediction)
        is_led = self.spotlit and findings.segments[0] in self.spotlit.segments
        if findings.schema.is_regression and self.spotlit and is_led:
            return "accent" if segment in self.spotlit.segments else "grey"
        if findings.schema.is_regression:
            level = self.level(segment.group)
            return "accent" if level is not None and level > findings.node_levels[0] else "grey"
        return "accent" if self.priority and segment in self.priority.segments else "grey"

    def segment_names(self, letters: list[str]) -> str:
        return self.say("segments.named", n=len(letters), letters=self.lettered(letters))

    def lettered(self, letters: list[str]) -> str:
        if len(letters) > 2 and "".join(letters) in ascii_uppercase:
            return self.say("segments.run", first=letters[0], last=letters[-1])
        return self.wording.listed(letters)

    def plain_names(self, columns: Sequence[int]) -> str:
        """Without a unit in brackets, which means nothing away from a value."""
        whole = [self.wording.column(column) for column in columns]
        short = [re.sub(r"(?<=\S) \([^()]*\)$", "", name) for name in whole]
        names = short if len(set(short)) == len(short) else whole
        quoted = [self.say("noun.quoted", text=n) if _is_no_noun(n) else n for n in names]
        return self.wording.listed(quoted)

    def names_of(self, chosen: Priority | Spotlight) -> str:
        return self.segment_names([segment.letter for segment in chosen.segments])

    def badge(self, group: Group) -> str:
        """A group's number, or the numbers that a folded branch holds."""
        if group.holds == 1:
            return str(group.first)
        is_run = group.holds == group.last - group.first + 1
        return f"{group.first}–{group.last}" if is_run else f"{group.first}+"

    def name(self, group: Group) -> str:
        return self.say("group.name", n=group.holds, name=self.badge(group))

    def level(self, group: Group) -> float | None:
        """The real rate or average that the pages quote. A number falls back on its prediction."""
        findings = self.findings
        if findings.counted(findings.branches[0]) or findings.schema.classes:
            return findings.shown_level(findings.counted(group), group.subject)
        return group.prediction if findings.tree.sizes[0] >= findings.fewest_shown else None

    def has_two_rates(self, found: Detection) -> bool:
        """Whether those flagged and the rest are each enough for a page to give their rate."""
        return min(found.flagged, found.cases - found.flagged) >= self.findings.fewest_shown

    def figure(self, cell: Outcomes | None, subject: int | None) -> str:
        level = self.findings.shown_level(cell, subject)
        return NOTHING if level is None else self.wording.level(level)

    @property
    def measure(self) -> str:
        """What a level is: the focus outcome's rate, or the number's average."""
        findings, target = self.findings, self.wording.target
        if findings.focus is not None:
            return self.wording.rate_name(findings.focus)
        if findings.schema.classes:
            return self.say("noun.share_right")
        is_real = findings.counted(findings.branches[0]) is not None
        return self.say("noun.average" if is_real else "noun.predicted", target=target)

    def with_unit_word(self, head: str) -> str:
        """Over figures from `bare_level`."""
        unit = self.wording.outcome_unit_word
        return self.say("segments.in_unit", measure=head, unit=unit) if unit else head

    def bare_level(self, level: float) -> str:
        """Without a unit that is a word, which would leave a bar no room."""
        if self.wording.outcome_unit_word:
            return self.wording.amount(level, with_unit=False)
        return self.wording.level(level)

    @property
    def verdict_head(self) -> str:
        """Over the verdicts of the groups shown, which a folded tree does not share exactly."""
        is_short = self.findings.outline.is_folded
        return self.say("groups.short_verdict" if is_short else "groups.verdict")

    @property
    def hits(self) -> str:
        """The cases that had the focus outcome."""
        return self.wording.hits(self.findings.focus or 0)

    @property
    def those(self) -> str:
        """The same, in a sentence that has already said what a case is."""
        wording = self.wording
        if wording.config.happened:
            return self.say("noun.those_happened")
        whole = as_a_whole(wording.label(self.findings.focus or 0))
        return self.say("noun.all", whole=whole) if whole else self.hits

    def population(self, performance: Performance) -> str:
        """The words for the cases that a score was measured on."""
        if performance.is_new:
            return self.say("noun.new")
        is_training = performance is self.findings.on_training or self.findings.past_is_training
        return self.say("noun.training" if is_training else "noun.past")

    def where(self, is_test: bool) -> str:
        """The same, to begin a sentence with."""
        return self.say("noun.in_test" if is_test else "noun.in_past")

    def scores(self, first: float, second: float) -> tuple[str, str]:
        """Two scores to be compared: right verdicts per 100, or average errors."""
        if self.findings.schema.is_regression:
            return self.wording.difference(first), self.wording.difference(second)
        return numbers.per_hundred_pair(first, second)

    def reference(self, group: Group) -> float | None:
        """The overall rate or average that a group's level stands against."""
        overall = self.findings.overall
        return None if overall is None else overall.level(group.subject)

    def track_record(self, group: Group) -> list[str]:
        """How a group's cases turned out against the rest, and how those in the test did."""
        sentences = [record_sentence(self.wording, group, self.reference(group))]
        if group.level is not None and group.new and group.new_level is not None:
            level = self.wording.level(group.new_level)
            sentences.append(self.say("group.on_new", n=group.new.cases, level=level))
        return list(filter(None, sentences))
