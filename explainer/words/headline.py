"""The top of page one: the question, the finding, and the figures behind it."""

import re
from functools import cached_property
from itertools import takewhile
from math import floor

from explainer.findings.priority import Priority
from explainer.findings.spotlight import Gap, Spotlight
from explainer.words.numbers import percent
from explainer.words.part import Part
from explainer.words.profiles import ProfilesPart
from explainer.words.spotlight import SpotlightPart
from explainer.words.who import sign
from explainer.words.wording import breadth, one_line

MOST_TIMES, ABOUT = 10, 0.07
LONGEST_HEADLINE, LONGEST_WITH_A_SIGN = 124, 140  # letters: two lines, and a little more
LONGEST_SUBJECT = 45  # letters: after a longer one, the verb is hard to find
MAIN_SHARE = 0.5
NEARLY_ALL_RIGHT = 0.25  # of a guess's mistakes


class HeadlinePart(Part):
    @property
    def title(self) -> str:
        return one_line(self.wording.config.title or self._question)

    @property
    def _question(self) -> str:
        focus = self.findings.focus
        if focus is not None and self.wording.config.happened:
            return self.say("opening.question_happened")
        if self._subject == self.say("noun.the_outcome"):
            return self.say("opening.plain_question")
        return self.say("opening.question", subject=self._subject)

    @property
    def _subject(self) -> str:
        findings = self.findings
        # With no rows and no tree, nothing tells which class is the rarer.
        if (
            focus := findings.chosen_focus if findings.is_placeholder else findings.focus
        ) is not None:
            return self.wording.outcome(focus)
        is_unnamed = self.wording.target == self.say("noun.outcome")
        return self.say("noun.the_outcome") if is_unnamed else self.wording.target

    @property
    def predicted(self) -> str:
        if self.findings.focus is not None and self.wording.config.happened:
            return self.say("opening.which")
        return self._subject

    @cached_property
    def headline(self) -> str:
        findings, own = self.findings, self.wording.config.headline
        if own:
            return one_line(own)
        if len(findings.tree) == 1 and findings.subject is None:
            return self.say("headline.no_questions")
        if self.verdict == "unreliable":
            test = findings.on_new if findings.focus is None else None
            is_worse = test is not None and test.lead < -test.answers.margin
            key = "headline.worse" if is_worse else "headline.unreliable"
            return self.say(key, subject=self.predicted)
        if self.has_failed:
            return self.say("headline.unproven", subject=self.predicted)
        if leak := self.caution("leak"):
            return self.say("headline.leak", columns=self.wording.columns(leak.items, 2))
        if self.only_sorts_numbers:
            return self.say("headline.only_sorts", target=self._subject)
        finding = self._finding()
        if finding and self.is_unconfirmed:
            return self.say("headline.unconfirmed", finding=finding)
        return finding or self._leaning()

    def _finding(self) -> str:
        if (found := self.spotlit) and not self._tells_all_apart:
            return self._about(found)
        if self.priority:
            return self._concentration(self.priority)
        if self.findings.schema.is_regression:
            return self._range()
        best = self.findings.on_new
        if not (self.findings.has_many_verdicts and best and best.is_conclusive):
            return ""
        leading = self.findings.importance[self._main].sum()
        return self.say(
            "headline.classes" if leading >= MAIN_SHARE else "headline.classes_many",
            target=self._subject,
            score=percent(best.score),
            columns=self.main_columns,
            n=len(self._main),
        )

    @property
    def _tells_all_apart(self) -> bool:
        """Among many classes, that is more of a finding than where one of them is."""
        test = self.findings.on_new
        is_judged = self.findings.has_many_verdicts and test and test.is_conclusive
        return bool(is_judged and test and test.error <= NEARLY_ALL_RIGHT * test.baseline_error)

    def _leaning(self) -> str:
        if not self.findings.ranked_columns:
            return self.say("headline.no_pattern")
        return self.say("headline.leans", columns=self.main_columns)

    @property
    def main_columns(self) -> str:
        """Without a unit in brackets, which means nothing away from a value."""
        whole = [self.wording.column(column) for column in self._main]
        short = [re.sub(r"(?<=\S) \([^()]*\)$", "", name) for name in whole]
        return self.wording.listed(short if len(set(short)) == len(short) else whole)

    @property
    def _main(self) -> list[int]:
        """The first, and the second unless that is far behind."""
        ranked, shares = self.findings.ranked_columns[:2], self.findings.importance
        return [c for c in ranked if shares[c] >= shares[ranked[0]] / 3]

    @cached_property
    def _spotlight(self) -> SpotlightPart:
        return SpotlightPart(self.findings, self.wording)

    def _about(self, found: Spotlight) -> str:
        shown, tested, whom = found.shown, found.tested or found.shown, self._spotlight.whom
        values = self._values(found, shown)
        if self.findings.has_many_verdicts and found.subject is not None:
            outcome = self.wording.outcome(found.subject)
            is_plain = self._subject != self.wording.target or self.wording.target in outcome
            key = "headline.top_plain_class" if is_plain else "headline.top_class"
            return self.say(key, outcome=outcome, **values)
        if self.priority and self.priority.is_weaker_in_test:
            return self._borne_out(found)
        if self.priority and not whom:
            return self._concentration(self.priority)
        # "At least six times: 17% against 1.8%" would look like a slip.
        is_evident = shown.ratio < 1 + floor(min(shown.ratio, tested.ratio))
        if is_evident and (comparison := self._comparison(found)):
            whole = self.say("headline.with_figures", comparison=comparison, **values)
            if breadth(whole) <= LONGEST_HEADLINE:
                return whole
        is_long = self._form == "_happened" and len(whom) > LONGEST_SUBJECT
        return self.say("headline.top_among" if is_long else f"headline.top{self._form}", **values)

    def _borne_out(self, found: Spotlight) -> str:
        """Where the test did not repeat their figures: what is true of both, or the test's own."""
        values = self._values(found, found.tested or found.shown)
        in_test = self.say(f"headline.top{self._form}", **values)
        finding = self._comparison(found) or self.say("headline.in_test", finding=in_test)
        if self._spotlight.whom:
            return finding
        return self._led_by(finding) or self._with_signs(finding)

    def _values(self, found: Spotlight, gap: Gap) -> dict[str, object]:
        letters = self.segment_names([segment.letter for segment in found.segments])
        return {
            "who": self._spotlight.whom or self.say("who.in_segments", segments=letters),
            "name": self.measure,
            "target": self.wording.target,
            "rate": self.wording.level(gap.level),
            "rest": self.wording.level(gap.rest),
        }

    def _comparison(self, found: Spotlight) -> str:
        if not (multiple := self._multiple(found)):
            return ""
        values = self._values(found, found.shown)
        return self.say(f"headline.where{self._form}", often=multiple, **values)

    def _concentration(self, first: Priority) -> str:
        values = self.priority_values(first)
        finding = self.say("headline.concentrated", **values)
        if led := self._led_by(finding):
            return led
        some = self.say("headline.some", who=self._spotlight.shared, **values)
        is_fit = self._spotlight.shared and breadth(some) <= LONGEST_HEADLINE
        return some if is_fit else self._with_signs(finding)

    def _led_by(self, finding: str) -> str:
        whole = self.say("headline.led_by", kinds=finding, who=self._spotlight.chief)
        return whole if self._spotlight.chief and breadth(whole) <= LONGEST_WITH_A_SIGN else ""

    def _with_signs(self, finding: str) -> str:
        """Cases that have no short name can still be told by the columns that set them apart."""
        sides = ProfilesPart(self.findings, self.wording).high_sides
        leading = takewhile(self._spotlight.is_marked_by, sides.values())
        named = [sign(self.phrasing, side) for side in leading]
        for most in (2, 1):
            signs = named[:most]
            columns = self.wording.listed(signs)
            whole = self.say("headline.signs", finding=finding, columns=columns, n=len(signs))
            if signs and breadth(whole) <= (LONGEST_HEADLINE if most > 1 else LONGEST_WITH_A_SIGN):
                return whole
        if not (self._main and set(self._main) <= set(self._spotlight.signs)):
            return finding
        whole = self.say("headline.depends", finding=finding, columns=self.main_columns)
        return whole if breadth(whole) <= LONGEST_WITH_A_SIGN else finding

    @property
    def _form(self) -> str:
        if self.findings.schema.is_regression:
            return "_number"
        return "_happened" if self.wording.config.happened else ""

    def _multiple(self, found: Spotlight) -> str:
        """In words that are true of both samples; empty if it is not even about twice."""
        samples = list(filter(None, (found.shown, found.tested)))
        if any(each.rest <= 0 for each in samples):
            return ""
        ratios = [each.ratio for each in samples]
        nearest = round(ratios[0])
        is_about = all(abs(ratio - nearest) <= ABOUT * nearest for ratio in ratios)
        times = nearest if is_about else floor(min(ratios))
        if not 2 <= times <= MOST_TIMES:
            return ""
        key = "headline.about" if is_about else "headline.at_least"
        size = "headline.twice" if times == 2 else "headline.times"
        return self.say(key, times=self.say(size, number=self.wording.spelled(times)))

    def _range(self) -> str:
        findings, segments = self.findings, self.findings.segments
        top, bottom = segments[0].group, segments[-1].group
        high, low = self.level(top), self.level(bottom)
        if high is None or low is None or high <= low:
            return ""
        tested = [findings.shown_level(group.new, None) for group in (top, bottom)]
        if tested[0] is not None and tested[1] is not None and tested[0] <= tested[1]:
            return ""
        if findings.counted(findings.branches[0]) is None:  # they may be medians, or weighted
            values = {"low": self.wording.amount(low), "high": self.wording.amount(high)}
            return self.say("headline.predicted", target=self.wording.target, **values)
        if name := self._spotlight.top_name:
            usual = self.wording.amount(findings.node_levels[0])
            values = {"who": name, "rate": self.wording.amount(high), "usual": usual}
            return self.say("headline.highest", target=self.wording.target, **values)
        if not self._main:
            return ""
        return self.say(
            "headline.range",
            target=self.wording.target,
            low=self.wording.amount(low),
            high=self.wording.amount(high),
            columns=self.main_columns,
        )
