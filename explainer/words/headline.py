"""The top of page one: the question, the finding, and the figures behind it."""

import re
from collections.abc import Iterator
from functools import cached_property
from math import floor

from explainer.findings.priority import Priority
from explainer.findings.spotlight import Spotlight
from explainer.words.numbers import percent
from explainer.words.part import Part
from explainer.words.profiles import ProfilesPart
from explainer.words.spotlight import SpotlightPart
from explainer.words.who import sign, who
from explainer.words.wording import breadth, one_line

MOST_CLASSES_NAMED = 4
MOST_COLUMNS_NAMED = 4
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
    def _predicted(self) -> str:
        if self.findings.focus is not None and self.wording.config.happened:
            return self.say("opening.which")
        return self._subject

    @property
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
            return self.say(key, subject=self._predicted)
        if self.has_failed:
            return self.say("headline.unproven", subject=self._predicted)
        if leak := self.caution("leak"):
            return self.say("headline.leak", columns=self.wording.columns(leak.items, 2))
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
        names = (re.sub(r"(?<=\S) \([^()]*\)$", "", self.wording.column(c)) for c in self._main)
        return self.wording.listed(list(names))

    @property
    def _main(self) -> list[int]:
        """The first, and the second unless that is far behind."""
        ranked, shares = self.findings.ranked_columns[:2], self.findings.importance
        return [c for c in ranked if shares[c] >= shares[ranked[0]] / 3]

    @cached_property
    def _spotlight(self) -> SpotlightPart:
        return SpotlightPart(self.findings, self.wording)

    def _about(self, found: Spotlight) -> str:
        """Its own figures where the test repeats them, and else only what both bear out."""
        shown, tested, whom = found.shown, found.tested or found.shown, self._spotlight.whom
        rate, rest = map(self.wording.level, (shown.level, shown.rest))
        letters = self.segment_names([segment.letter for segment in found.segments])
        named = whom or self.say("who.in_segments", segments=letters)
        values: dict[str, object] = {"who": named, "name": self.measure}
        values |= {"rate": rate, "rest": rest, "target": self.wording.target}
        if self.findings.has_many_verdicts and found.subject is not None:
            return self.say(
                "headline.top_class", outcome=self.wording.outcome(found.subject), **values
            )
        multiple = self._multiple(found)
        comparison = self.say(f"headline.where{self._form}", often=multiple, **values)
        if self.priority and self.priority.is_weaker_in_test:
            figures = {"rate": percent(tested.level), "rest": percent(tested.rest)}
            in_test = self.say(f"headline.top{self._form}", **values | figures)
            finding = comparison if multiple else self.say("headline.in_test", finding=in_test)
            return finding if whom else self._with_a_name(finding)
        if self.priority and not whom:
            return self._concentration(self.priority)
        whole = self.say("headline.with_figures", comparison=comparison, rate=rate, rest=rest)
        # "At least six times: 17% against 1.8%" would look like a slip.
        is_evident = shown.ratio < 1 + floor(min(shown.ratio, tested.ratio))
        if multiple and is_evident and breadth(whole) <= LONGEST_HEADLINE:
            return whole
        is_long = self._form == "_happened" and len(whom) > LONGEST_SUBJECT
        return self.say("headline.top_among" if is_long else f"headline.top{self._form}", **values)

    def _concentration(self, first: Priority) -> str:
        return self._with_a_name(self.say("headline.concentrated", **self.priority_values(first)))

    def _with_a_name(self, finding: str) -> str:
        """Segments that have no one name: the chief of them, or what they share."""
        names = {"led_by": self._spotlight.chief, "all_are": self._spotlight.shared}
        for key, name in names.items():
            whole = self.say(f"headline.{key}", kinds=finding, who=name)
            if name and breadth(whole) <= LONGEST_WITH_A_SIGN:
                return whole
        return self._with_signs(finding)

    def _with_signs(self, finding: str) -> str:
        """Cases that have no short name can still be told by the columns that set them apart."""
        sides = ProfilesPart(self.findings, self.wording).high_sides
        named = [sign(self.phrasing, c) for c in sides.values() if self._spotlight.is_marked_by(c)]
        for most in (2, 1):
            signs = named[:most]
            columns = self.wording.listed(signs)
            whole = self.say("headline.signs", finding=finding, columns=columns, n=len(signs))
            if signs and breadth(whole) <= (LONGEST_HEADLINE if most > 1 else LONGEST_WITH_A_SIGN):
                return whole
        return finding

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
        if name := self._top_name:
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

    @property
    def lead(self) -> str:
        if self.has_failed:
            return " ".join(self._what_was_tried())
        finding = self._their_part(self.priority) if self.priority else self._highest()
        return " ".join(filter(None, [self._base_rate(), finding]))

    def _what_was_tried(self) -> Iterator[str]:
        findings, wording = self.findings, self.wording
        columns = [*findings.ranked_columns, *findings.never_used] or findings.used_columns
        named = wording.columns(columns, MOST_COLUMNS_NAMED)
        yield self.say("opening.aim", subject=self._predicted, columns=named)
        if findings.overall and findings.on_new and findings.past_is_training:
            count, tested = wording.count(findings.overall.cases), findings.on_new.cases
            yield self.say("opening.tried", count=count, n=tested)

    def _their_part(self, first: Priority) -> str:
        """Whichever the headline has not given: their share of the outcome, or their rate."""
        values, whom = self.priority_values(first), self._spotlight.whom
        if self.say("headline.concentrated", **values) in self.headline:
            rate, rest = percent(first.shown.rate_flagged), percent(first.shown.rate_of_rest)
            if self.has_two_rates(first.shown):
                return self.say("opening.their_rate", rate=rate, rest=rest, **values)
            return ""
        if whom:
            named = self.say("opening.lettered", who=whom, segments=values["segments"])
            if whom.casefold() not in self.headline.casefold():
                values |= {"segments": named, "n": 2}
        return self.say("opening.part", **values)

    def _highest(self) -> str:
        """Of a number: who the highest are or, where the headline has said so, the range."""
        findings, amount = self.findings, self.wording.amount
        if not findings.schema.is_regression:
            return ""
        top, bottom = findings.segments[0], findings.segments[-1]
        high, low = (findings.shown_level(findings.counted(s.group), None) for s in (top, bottom))
        if high is None or low is None or high <= low:
            return ""
        if (name := self._top_name) and name.casefold() not in self.headline.casefold():
            return self.say("opening.highest", who=name, amount=amount(high))
        if all(amount(level) in self.headline for level in (high, low)):
            return ""
        return self.say("opening.extremes", high=amount(high), low=amount(low))

    @property
    def _top_name(self) -> str:
        top = self.findings.segments[0]
        return "" if top.apart_from else who(self.phrasing, top.group.conditions)

    def _base_rate(self) -> str:
        findings, wording, focus = self.findings, self.wording, self.findings.focus
        overall = findings.counted(findings.branches[0])
        if overall is None or overall.cases < findings.fewest_shown:
            return ""
        count = wording.count(overall.cases)
        if wording.schema.is_regression:
            amount = self.figure(overall, None)
            return self.say("opening.average", count=count, target=wording.target, amount=amount)
        if focus is not None:
            key = "opening.rate_happened" if wording.config.happened else "opening.rate"
            rate, n = percent(overall.level(focus)), overall.counts[focus]
            return self.say(key, n=n, count=count, rate=rate, name=self.measure)
        named = [c for c in range(len(overall.counts)) if c not in findings.rare_classes]
        commonest = sorted(named, key=lambda c: -overall.counts[c])[:MOST_CLASSES_NAMED]
        shares = [
            self.say("opening.share", outcome=wording.outcome(c), rate=percent(overall.level(c)))
            for c in commonest
        ]
        if not shares:
            return ""
        key = "opening.mix" if len(shares) == len(overall.counts) else "opening.wide_mix"
        return self.say(key, count=count, n=len(overall.counts), shares=wording.listed(shares))
