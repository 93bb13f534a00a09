"""The lines under the headline: what was studied, and what the headline left out."""

from collections.abc import Iterator

from explainer.findings.priority import Priority
from explainer.words.headline import HeadlinePart
from explainer.words.numbers import percent
from explainer.words.part import Part
from explainer.words.spotlight import SpotlightPart

MOST_CLASSES_NAMED = 4
MOST_COLUMNS_NAMED = 4


class LeadPart(Part):
    @property
    def _spotlight(self) -> SpotlightPart:
        return SpotlightPart(self.findings, self.wording)

    def text(self, headline: str) -> str:
        if self.has_failed:
            return " ".join(self._what_was_tried())
        finding = (
            self._their_part(self.priority, headline) if self.priority else self._highest(headline)
        )
        return " ".join(filter(None, [self._base_rate(), finding]))

    def _what_was_tried(self) -> Iterator[str]:
        findings, wording = self.findings, self.wording
        columns = [*findings.ranked_columns, *findings.never_used] or findings.used_columns
        named = wording.columns(columns[:MOST_COLUMNS_NAMED])
        key = "opening.aim" if len(columns) > MOST_COLUMNS_NAMED else "opening.aim_all"
        yield self.say(key, subject=HeadlinePart(findings, wording).predicted, columns=named)
        if findings.overall and findings.on_new and findings.past_is_training:
            count, tested = wording.count(findings.overall.cases), findings.on_new.cases
            yield self.say("opening.tried", count=count, n=tested)

    def _their_part(self, first: Priority, headline: str) -> str:
        """Whichever the headline has not given: their share of the outcome, or their rate."""
        values, whom = self.priority_values(first), self._spotlight.whom
        if all(str(values[share]) in headline for share in ("size", "share")) and not whom:
            rate, rest = percent(first.shown.rate_flagged), percent(first.shown.rate_of_rest)
            if self.has_two_rates(first.shown):
                return self.say("opening.their_rate", rate=rate, rest=rest, **values)
            return ""
        if whom:
            named = self.say("opening.lettered", who=whom, segments=values["segments"])
            if whom.casefold() not in headline.casefold():
                values |= {"segments": named, "n": 2}
        return self.say("opening.part", **values)

    def _highest(self, headline: str) -> str:
        """Of a number: who the highest are or, where the headline has said so, the range."""
        findings, amount = self.findings, self.wording.amount
        if not findings.schema.is_regression:
            return ""
        top, bottom = findings.segments[0], findings.segments[-1]
        high, low = (findings.shown_level(findings.counted(s.group), None) for s in (top, bottom))
        if high is None or low is None or high <= low:
            return ""
        if (name := self._spotlight.top_name) and name.casefold() not in headline.casefold():
            return self.say("opening.highest", who=name, amount=amount(high))
        if all(amount(level) in headline for level in (high, low)):
            return ""
        return self.say("opening.extremes", high=amount(high), low=amount(low))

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
