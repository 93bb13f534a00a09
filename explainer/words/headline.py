"""The top of page one: the question, the finding, and the figures behind it."""

import re
from collections.abc import Iterator
from functools import cached_property
from math import floor

from explainer.findings.priority import Priority
from explainer.findings.spotlight import Spotlight, spotlights
from explainer.words.numbers import percent, plain
from explainer.words.part import Part
from explainer.words.who import who
from explainer.words.wording import one_line

MOST_CLASSES_NAMED = 3
LONGEST_NAMING, LONGEST_WITH_A_FLAG = 88, 56  # letters, in a headline
MOST_TIMES = 10
REPEATED = 0.8  # of a gap, in the test
MAIN_SHARE = 0.5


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
    def headline(self) -> str:
        findings, own = self.findings, self.wording.config.headline
        if own:
            return one_line(own)
        if len(findings.tree) == 1 and findings.subject is None:
            return self.say("headline.no_questions")
        if self.verdict == "unreliable":
            return self.say("headline.unreliable", subject=self._subject)
        if self.has_failed:
            return self.say("headline.unproven", subject=self._subject)
        if leak := self.caution("leak"):
            return self.say("headline.leak", columns=self.wording.columns(leak.items, 2))
        return self._finding() or self._leaning()

    def _finding(self) -> str:
        if found := self._spotlight:
            return self._about(found)
        if self.priority:
            return self.say("headline.concentrated", **self.priority_values(self.priority))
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
    def _spotlight(self) -> Spotlight | None:
        """The best of those that read at a glance."""
        findings = self.findings
        if self.priority:
            high = self.priority.segments
        elif findings.schema.is_regression and not self.has_failed:
            high = tuple(each for each in findings.segments if self.tone(each) == "accent")
        else:
            return None
        return next(filter(self._reads_at_a_glance, spotlights(findings, high)), None)

    def _reads_at_a_glance(self, found: Spotlight) -> bool:
        if not all(map(self.phrasing.is_simple, found.conditions)):
            return False
        text = self._who(found)
        # "And" and "or" in one run of text can be read two ways.
        is_mixed = len(found.conditions) > 1 and re.search(r" or (?!more|less)", text)
        is_laboured = "“" in text and len(text) > LONGEST_WITH_A_FLAG
        return len(text) <= LONGEST_NAMING and not (is_mixed or is_laboured)

    def _who(self, found: Spotlight) -> str:
        return who(self.phrasing, found.conditions)

    @property
    def _form(self) -> str:
        return "_happened" if self.wording.config.happened and self.findings.schema.classes else ""

    def _about(self, found: Spotlight) -> str:
        """Its own figures where the test repeats them, and else a multiple that both bear out."""
        shown, tested = found.shown, found.tested or found.shown
        values = {"who": self._who(found), "name": self.measure}
        if self.findings.schema.is_regression:
            level, rest = map(self.wording.round_amount, (shown.level, shown.rest))
            return self.say("headline.top", rate=level, rest=rest, **values)
        times = min(floor(min(shown.ratio, tested.ratio)), MOST_TIMES)
        if times >= 2 and tested.size < REPEATED * shown.size:
            size = "twice" if times == 2 else "times"
            often = self.say(f"headline.{size}{self._form}", times=plain(times))
            return self.say(f"headline.where{self._form}", often=often, **values)
        rate, rest = percent(shown.level), percent(shown.rest)
        return self.say(f"headline.top{self._form}", rate=rate, rest=rest, **values)

    def _range(self) -> str:
        findings, segments = self.findings, self.findings.segments
        top, bottom = segments[0].group, segments[-1].group
        high, low = self.level(top), self.level(bottom)
        if high is None or low is None or high <= low:
            return ""
        tested = [findings.shown_level(group.new, None) for group in (top, bottom)]
        if tested[0] is not None and tested[1] is not None and tested[0] <= tested[1]:
            return ""
        if not self._main:
            return ""
        return self.say(
            "headline.range",
            measure=self.measure,
            low=self.wording.round_amount(low),
            high=self.wording.round_amount(high),
            columns=self.main_columns,
        )

    @property
    def lead(self) -> str:
        sentences = [self._base_rate()]
        if found := self._spotlight:
            sentences += self._spotlight_levels(found)
        elif first := self.priority:
            sentences += self._priority_rates(first)
        elif self.findings.schema.is_regression and not self.has_failed:
            sentences += self._extremes()
        return " ".join(filter(None, sentences))

    def _spotlight_levels(self, found: Spotlight) -> Iterator[str]:
        level, count = self.wording.level, self.wording.count(found.shown.cases)
        # The headline has named them, unless it is the sender's own.
        is_named = not (self.wording.config.headline or self.caution("leak"))
        whom = self.say("opening.those", count=count) if is_named else self._who(found)
        if not found.has_others:
            segments = self.segment_names(list(found.letters))
            whom = self.say("opening.lettered", who=whom, segments=segments)
        yield self.say(
            "opening.among", who=whom, rate=level(found.shown.level), rest=level(found.shown.rest)
        )
        if tested := found.tested:
            count = self.wording.count(tested.all_cases)
            rate, rest = level(tested.level), level(tested.rest)
            yield self.say("opening.priority_tested", count=count, rate=rate, rest=rest)

    def _priority_rates(self, first: Priority) -> Iterator[str]:
        names = self.segment_names([each.letter for each in first.segments])
        rate, rest = percent(first.shown.rate_flagged), percent(first.shown.rate_of_rest)
        yield self.say("opening.priority", segments=names, rate=rate, rest=rest)
        if (tested := first.tested) and tested != first.shown and self.has_two_rates(tested):
            rate, rest = percent(tested.rate_flagged), percent(tested.rate_of_rest)
            count = self.wording.count(tested.cases)
            yield self.say("opening.priority_tested", count=count, rate=rate, rest=rest)

    def _extremes(self) -> Iterator[str]:
        findings, amount = self.findings, self.wording.amount
        top, bottom = findings.segments[0], findings.segments[-1]
        high, low = (findings.shown_level(findings.counted(s.group), None) for s in (top, bottom))
        if high is None or low is None or high <= low:
            return
        yield self.say(
            "opening.extremes",
            first=top.letter,
            last=bottom.letter,
            high=amount(high),
            low=amount(low),
        )
        high, low = (findings.shown_level(each.group.new, None) for each in (top, bottom))
        if findings.past and findings.on_new and high is not None and low is not None:
            count = self.wording.count(findings.on_new.of_tree.cases)
            yield self.say(
                "opening.priority_tested", count=count, rate=amount(high), rest=amount(low)
            )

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
