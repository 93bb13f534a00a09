"""The lines under the headline: what was studied, and the figures behind the finding."""

from collections.abc import Iterator
from functools import cached_property

from explainer.findings.spotlight import Spotlight
from explainer.words.headline import HeadlinePart
from explainer.words.numbers import percent
from explainer.words.part import Part
from explainer.words.who import who

MOST_CLASSES_NAMED = 4
MOST_COLUMNS_NAMED = 4


class LeadPart(Part):
    @property
    def text(self) -> str:
        if self.is_bad_news:
            return " ".join(self._what_was_tried())
        # The figures behind the finding follow it at once, so that "these" can only mean them.
        finding, overall = self._finding(), self._base_rate()
        return " ".join(
            filter(None, [finding, overall] if self._is_in_headline else [overall, finding])
        )

    @cached_property
    def _is_in_headline(self) -> bool:
        return HeadlinePart(self.findings, self.wording).is_about_the_spotlight

    def _what_was_tried(self) -> Iterator[str]:
        findings, wording = self.findings, self.wording
        columns = [*findings.ranked_columns, *findings.never_used] or findings.used_columns
        named = wording.columns(columns[:MOST_COLUMNS_NAMED])
        key = "opening.aim" if len(columns) > MOST_COLUMNS_NAMED else "opening.aim_all"
        yield self.say(key, subject=HeadlinePart(findings, wording).predicted, columns=named)
        if findings.overall and findings.on_new and findings.past_is_training:
            count, tested = wording.count(findings.overall.cases), findings.on_new.cases
            yield self.say("opening.tried", count=count, n=tested)

    def _finding(self) -> str:
        found, level = self.spotlit, self.wording.level
        if found is None or (self.findings.has_many_verdicts and not self._is_in_headline):
            return ""
        values = {"where": self._where(found), "rate": level(found.shown.level)}
        values["rest"] = level(found.shown.rest)
        is_weaker = self.priority.is_weaker_in_test if self.priority else found.is_weaker_in_test
        if is_weaker and found.tested and found.tested.level < found.shown.level:
            tested = level(found.tested.level)
            values["rate"] = self.say("opening.and_tested", rate=values["rate"], tested=tested)
        if self.findings.has_many_verdicts and found.subject is not None:
            outcome = self.wording.outcome(found.subject)
            return self.say("opening.class_rises", outcome=outcome, **values)
        sentence = self.say(f"opening.figures_{self.wording.task}", **values)
        return f"{sentence} {self._peak(found)}".strip()

    def _peak(self, found: Spotlight) -> str:
        """From a headline about a broader set of cases to the table's first segment."""
        top = self.findings.segments[0]
        level = self.level(top.group)
        is_told = self._is_picked_out(found) and top in found.segments
        if (
            is_told
            or top in (self.priority.ruled_out if self.priority else ())
            or level is None
            or level <= found.shown.level
        ):
            return ""
        return self.say("opening.peak", letter=top.letter, rate=self.wording.level(level))

    def _is_picked_out(self, found: Spotlight) -> bool:
        return bool(found.segments) and all(self.tone(s) != "grey" for s in found.segments)

    def _where(self, found: Spotlight) -> str:
        """By their letters where the table picks them out, since it gives their conditions."""
        if found.conditions and not self._is_picked_out(found):
            return self.say("opening.for_some", who=who(self.phrasing, found.conditions))
        names = self.segment_names([segment.letter for segment in found.segments])
        key = "opening.for_these" if self._is_in_headline else "opening.in_segments"
        return self.say(key, segments=names)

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
