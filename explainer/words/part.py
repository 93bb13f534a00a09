"""What the parts of a report share."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

from explainer.findings.cautions import Caution, skill
from explainer.findings.groups import Group
from explainer.findings.performance import Performance
from explainer.findings.priority import (
    Priority,
)
from explainer.findings.segments import Segment
from explainer.findings.spotlight import (
    Spotlight,
)
from explainer.model.tallies import Outcomes
from explainer.words import english, numbers, verbs
from explainer.words.blocks import Tone
from explainer.words.main_finding import MainFinding
from explainer.words.outcome_names import as_a_whole
from explainer.words.sentences import record_sentence
from explainer.words.who import PREPOSITION

NOTHING = "–"


def _is_no_noun(name: str) -> bool:
    """ "Relies most on in a town" and "relies most on married" are not English."""
    is_a_verb = re.match(r"(is|has|aged) |[\w-]+[^\We]ed$", name) or verbs.is_past(name)
    return bool(PREPOSITION.match(name) or is_a_verb)


class Part(MainFinding):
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
        return self.has_failed or self.only_sorts_numbers or self.barely_tells_classes

    @property
    def first_page_cautions(self) -> list[Caution]:
        """Beside segments that held, page one gives the counts that "weak" would only sum up."""
        if (
            self.verdict == "ranks_only"
            and (self.priority or self.spotlit or self.no_segment_held)
            and self.findings.on_new
        ):
            return []
        beside_the_point: tuple[str, ...] = ()
        if self.is_bad_news or self.is_unconfirmed:
            beside_the_point = "seldom_finds", "never_predicts", "small_groups"
            beside_the_point += () if self.is_unconfirmed else ("weak",)  # it is the headline
        elif self.has_memorised:
            beside_the_point = "small_groups", "weak"  # how it memorised, and what came of that
        return [c for c in self.cautions if c.is_serious and c.kind not in beside_the_point]

    @property
    def has_a_true_zero(self) -> bool:
        """A profit or a temperature is not "twice as high" in any sense."""
        findings = self.findings
        lows = [*findings.node_levels, *(low for low, _ in findings.evidence.quartiles.values())]
        return min(lows) >= 0 and not self.wording.is_in_degrees

    def tone(self, segment: Segment) -> Tone:
        findings = self.findings
        if self.is_bad_news or segment.is_rest:
            return "grey"
        if findings.has_many_verdicts:
            return int(segment.group.prediction)
        if self.spotlit and self.spotlit.is_low:
            return "accent" if segment in self.spotlit.segments else "grey"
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
        short = [english.as_a_factor(name) for name in whole]
        names = short if len(set(short)) == len(short) else whole
        quoted = [self.say("noun.quoted", text=n) if _is_no_noun(n) else n for n in names]
        return self.wording.listed(quoted)

    def names_of(self, chosen: Priority | Spotlight) -> str:
        return self.names_of_all(chosen.segments)

    def names_of_all(self, segments: Sequence[Segment]) -> str:
        return self.segment_names([each.letter for each in segments])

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
