"""The lines under the headline: what was studied, and the figures behind the finding."""

from collections.abc import Iterator
from functools import cached_property

from explainer.findings.spotlight import Spotlight
from explainer.words.headline import HeadlinePart
from explainer.words.numbers import percent
from explainer.words.part import Part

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
        named = self.plain_names(columns[:MOST_COLUMNS_NAMED])
        key = "opening.aim" if len(columns) > MOST_COLUMNS_NAMED else "opening.aim_all"
        yield self.say(key, subject=HeadlinePart(findings, wording).predicted, columns=named)
        if findings.overall and findings.on_new and findings.past_is_training:
            count, tested = wording.count(findings.overall.cases), findings.on_new.cases
            yield self.say("opening.tried", count=count, n=tested)

    def _finding(self) -> str:
        found, wording = self.spotlit, self.wording
        if found is None or (self.findings.has_many_verdicts and not self._is_in_headline):
            return ""
        values = {
            "whom": self._whom(found),
            "rate": wording.level(found.shown.level),
            "rest": wording.level(found.shown.rest),
        }
        if self.findings.has_many_verdicts and found.subject is not None:
            return self.say("opening.class_rises", outcome=wording.outcome(found.subject), **values)
        kind = "happened" if self.findings.focus is not None and wording.config.happened else ""
        sentence = self.say(f"opening.figures_{kind or wording.task}", **values)
        return f"{sentence} {self._fall_in_test(found)}".strip()

    def _whom(self, found: Spotlight) -> str:
        if not self._is_in_headline:
            return self.name_of(found) or self.names_of(found)
        count = self.wording.count(found.shown.cases)
        # Letters beyond those to put first would read as a rival answer.
        if found.is_low or 0 < len(found.segments) <= len((self.priority or found).segments):
            return self.say("opening.these_segments", count=count, segments=self.names_of(found))
        return self.say("opening.these", count=count)

    def _fall_in_test(self, found: Spotlight) -> str:
        is_hidden = self.priority and self.priority.is_beyond_the_test
        if is_hidden or not (found.is_weaker_in_test and found.tested):
            return ""
        rate, rest = map(self.wording.level, (found.tested.level, found.tested.rest))
        return self.say("opening.narrower", rate=rate, rest=rest)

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
