"""How far to trust it. Every figure is the model's own, and of one sample."""

from dataclasses import astuple
from functools import cached_property

from explainer.findings.cautions import Caution
from explainer.findings.costs import CASES_COSTED, Bills
from explainer.findings.performance import Detection, Gains, Performance
from explainer.numerals import significant
from explainer.words.blocks import (
    Bar,
    BarChart,
    Block,
    Heading,
    LineChart,
    SideBySide,
    TableColumn,
    TableRow,
    TextTable,
    notes,
    text_row,
)
from explainer.words.cautions import CautionsPart
from explainer.words.english import capitalised
from explainer.words.main_finding import RARE
from explainer.words.numbers import percent
from explainer.words.part import Part

MOST_CLASSES_TABLED = 12
MOST_POINTS = 200
ABOUT_THE_GROUPS = ("small_groups", "unstable", "fails_on_new_cases", "never_predicts", "stand_in")
FEW_FOUND = 1 / 3  # of the outcome


class TrustPart(Part):
    def blocks(self, repeats_page_one: bool, remarks: list[Caution]) -> list[Block]:
        blocks: list[Block] = [Heading(self._heading, 2, self.say("page.trust"))]
        if self.findings.performance:
            blocks += self._for_a_focus(found) if (found := self.detection) else self._scores()
            blocks += self._money()
        listed = self.first_page_cautions if repeats_page_one else []
        blocks += self.keep_in_mind([*listed, *remarks])
        return blocks if len(blocks) > 1 else []

    def keep_in_mind(self, listed: list[Caution]) -> list[Block]:
        paragraphs = list(map(CautionsPart(self.findings, self.wording).paragraph, listed))
        return [Heading(self.say("page.cautions"), 3), *paragraphs] if paragraphs else []

    def remarks(self, shows_groups: bool) -> list[Caution]:
        """The warnings that page one has no need of, less any about what is not in the report."""
        if self.is_bad_news:  # next to that, nothing else is worth a reader's time
            return []
        minor = [each for each in self.cautions if each not in self.first_page_cautions]
        return [each for each in minor if shows_groups or each.kind not in ABOUT_THE_GROUPS]

    @property
    def _best(self) -> Performance:
        assert self.findings.performance
        return self.findings.performance

    @property
    def _where(self) -> str:
        return self.where(self._best.is_new)

    @cached_property
    def detection(self) -> Detection | None:
        focus, best = self.findings.focus, self.findings.performance
        found = None if focus is None or best is None else best.detection(focus)
        is_enough = found and found.actual and found.cases >= self.findings.fewest_shown
        return found if is_enough else None

    @property
    def flags_a_handful(self) -> bool:
        """Too few for a page to say how they turned out."""
        return bool(self.detection and 0 < self.detection.flagged < self.findings.fewest_shown)

    @property
    def handful(self) -> str:
        return self.say("trust.handful", where=self._where)

    @property
    def _heading(self) -> str:
        if self.findings.performance is None:
            return self.say("trust.unknown")
        if self.is_worse_than_a_guess:
            return self.say("trust.worse", where=self._where)
        if self.has_failed:
            return self.say(
                "trust.no_better" if self.is_a_mere_guess else "trust.unproven",
                where=self._where,
            )
        if self.detection and self._only_ranks:
            return self.say("trust.ranks", where=self._where)
        if self.flags_a_handful:
            return self.handful
        if found := self.detection:
            return self.say(
                "trust.catches", where=self._where, n=found.caught, all=found.actual, hits=self.hits
            )
        score, baseline = self.scores(self._best.score, self._best.baseline_score)
        key = f"trust.heading_{self.wording.task}"
        return self.say(key, score=score, baseline=baseline, where=self._where)

    @property
    def _only_ranks(self) -> bool:
        found, gains = self.detection, self.gains
        if found and gains and gains.beats_chance and found.caught < FEW_FOUND * found.actual:
            return True
        return self.verdict == "ranks_only" and gains is not None

    def _guess(self) -> str:
        guess, wording = self._best.sample.baseline, self.wording
        return wording.amount(guess) if wording.schema.is_regression else wording.outcome(guess)

    def score_sentence(self) -> str:
        if self._best.cases < self.findings.fewest_shown:
            return ""
        score, baseline = self.scores(self._best.score, self._best.baseline_score)
        key, count = f"trust.score_{self.wording.task}", len(self.findings.schema.classes)
        if count > 2 and self.findings.focus is not None:  # it is not the score of a yes or no
            key = "trust.score_among"
        values = {"score": score, "baseline": baseline, "guess": self._guess()}
        return self.say(key, where=self._where, n=count, **values)

    def _for_a_focus(self, found: Detection) -> list[Block]:
        if self.flags_a_handful and not self.has_failed:
            said: tuple[Block, ...] = *self._first_against_rest(), *notes(self.handful + ".")
            chart = self._gains_chart()
            return [SideBySide((said, (chart,)))] if chart else [*notes(self.score_sentence())]
        if not found.flagged and (chart := self._gains_chart()):  # a table of noughts says nothing
            none = self.say("reliance.flags_none", where=self._where, hits=self.hits)
            return [SideBySide(((*self._first_against_rest(), *notes(none)), (chart,)))]
        is_few = found.caught < FEW_FOUND * found.actual
        if is_few and (bars := self._first_against_rest()) and (chart := self._gains_chart()):
            # A table of the few that it flags would seem to gainsay page one's segments.
            few = self.say(
                "trust.flags_few", caught=found.caught, all=found.actual, n=found.false_alarms
            )
            are_the_same = self.priority and self.priority.tested == found
            return [SideBySide(((*bars, *notes("" if are_the_same else few)), (chart,)))]
        if self.has_failed:  # a gap that may be luck would seem to argue for it
            is_telling = self.flags_at_random(found)
            return [self._flagged_against_rest(found)] if is_telling else self._scores()[:1]
        kinds = ("caught", "missed", "false_alarms", "cleared")
        rows = tuple(map(self._count_row, kinds, astuple(found)))
        heads = (
            TableColumn(capitalised(self.population(self._best)), 3),
            TableColumn(self.say("trust.count"), 1, True),
        )
        title = self.say("trust.alarms", n=found.false_alarms, flagged=found.flagged)
        if not found.flagged:
            title = self.say("trust.no_flags")
        meaning = self.say(
            "trust.flagged_is", outcome=self.wording.outcome(self.findings.focus or 0)
        )
        counts: list[Block] = [TextTable(heads, rows, "plain", title, meaning)]
        # Where the outcome is rare, a guess that identifies none of it is right most often.
        is_misleading = self._best.lead <= 0 < found.caught
        finds_none = self._best.sample.baseline != self.findings.focus and found.caught
        if not is_misleading:
            none = self.say("trust.guess_finds_none", hits=self.hits) if finds_none else ""
            counts += notes(self.score_sentence(), none)
        chart = self._gains_chart()
        return [SideBySide((tuple(counts), (chart,)))] if chart else counts

    def _first_against_rest(self) -> list[BarChart]:
        first = self.priority
        if first is None or first.tested is None or not self.has_two_rates(first.tested):
            return []
        found = first.tested
        bars = (
            Bar(capitalised(self.names_of(first)), found.rate_flagged, percent(found.rate_flagged)),
            Bar(
                self.say("trust.the_rest", n=found.cases - found.flagged),
                found.rate_of_rest,
                percent(found.rate_of_rest),
                "grey",
            ),
        )
        return [
            BarChart(self.say("trust.rates_in_test", measure=self.measure), bars, labels_above=True)
        ]

    def _flagged_against_rest(self, found: Detection) -> BarChart:
        sides = (
            ("trust.those_flagged", found.flagged, found.rate_flagged),
            ("trust.the_rest", found.cases - found.flagged, found.rate_of_rest),
        )
        bars = (Bar(self.say(key, n=n), rate, percent(rate), "grey") for key, n, rate in sides)
        caption = self.say("trust.two_rates", measure=self.measure, where=self._where)
        return BarChart("", tuple(bars), caption)

    def _count_row(self, kind: str, cases: int) -> TableRow:
        return text_row(self.say(f"trust.{kind}"), self.wording.number(cases))

    def _scores(self) -> list[Block]:
        wording, best = self.wording, self._best
        if best.cases < self.findings.fewest_shown:
            return []
        score, baseline = self.scores(best.score, best.baseline_score)
        unit = "" if wording.schema.is_regression else "%"
        guessing = self.say(f"trust.guess_{wording.task}", guess=self._guess())
        bars = [
            Bar(self.say("trust.model"), best.score, score + unit, "dark"),
            Bar(guessing, best.baseline_score, baseline + unit, "grey"),
        ]
        contest = self.findings.contest
        if contest and self.equation_is_far_closer and contest.cases == best.cases:
            error = contest.other
            bars.insert(0, Bar(self.say("page.equation"), error, wording.difference(error)))
        caption = self.say(
            f"trust.caption_{wording.task}", n=best.cases, population=self.population(best)
        )
        if (found := self.detection) and found.actual < RARE * found.cases:
            caption += " " + self.say("trust.high_as_rare", n=found.actual, hits=self.hits)
        chart = BarChart("", tuple(bars), caption)
        return [chart] if wording.schema.is_regression else [chart, *self._by_class()]

    def _by_class(self) -> list[Block]:
        wording, rare = self.wording, self.findings.rare_classes
        found = {c: self._best.detection(c) for c in range(len(wording.schema.classes))}
        named = sorted(set(found) - rare, key=lambda c: (-found[c].actual, c))[:MOST_CLASSES_TABLED]
        rows = tuple(
            text_row(wording.label(c), *map(wording.number, (d.actual, *astuple(d)[:3])))
            for c, d in ((c, found[c]) for c in named)
        )
        keys = ("count", "column_caught", "column_missed", "column_false_alarms")
        heads = [TableColumn(capitalised(self.population(self._best)), 2)]
        heads += [TableColumn(self.say(f"trust.{key}"), 1, True) for key in keys]
        hidden = len(found) - len(named)
        table = TextTable(tuple(heads), rows, "plain", self.say("trust.by_class"))
        return [table, *notes(self.say("trust.more_classes", n=hidden) if hidden else "")]

    @cached_property
    def gains(self) -> Gains | None:
        focus, best = self.findings.focus, self.findings.performance
        gains = None if focus is None or best is None else best.gains(focus)
        return gains if gains and gains.highlight else None

    @property
    def _gains_title(self) -> str:
        assert self.gains and self.gains.highlight
        looked_at, found = map(percent, self.gains.highlight)
        return self.say("trust.gains", looked_at=looked_at, found=found, those=self.those)

    def _gains_chart(self) -> LineChart | None:
        # The curve of a model that failed its test is luck, and would read as a result.
        if self.has_failed or not (self.gains and (highlight := self.gains.highlight)):
            return None
        points = list(zip(self.gains.looked_at.tolist(), self.gains.found.tolist(), strict=True))
        return LineChart(
            title=capitalised(self._gains_title),
            caption=self.say("trust.gains_caption", population=self.population(self._best)),
            points=tuple(
                sorted({*points[:: 1 + len(points) // MOST_POINTS], highlight, (1.0, 1.0)})
            ),
            across=self.say("trust.gains_across"),
            up=self.say("trust.gains_up"),
            diagonal=self.say("trust.at_random"),
            highlight=highlight,
            highlight_text=percent(highlight[1]),
        )

    @cached_property
    def bills(self) -> Bills | None:
        costs, found = self.wording.config.costs, self.detection
        return Bills.of(found, costs) if costs and found and not self.flags_a_handful else None

    @property
    def bills_of_the_first(self) -> Bills | None:
        """Of acting on the first segments, in the same sample as `bills`."""
        costs, first = self.wording.config.costs, self.priority
        if not (costs and first and self.bills) or first.is_beyond_the_test:
            return None
        return Bills.of(first.tested or first.shown, costs)

    def saving_sentence(self, bills: Bills, doing: str) -> str:
        key = "saves" if bills.saving > 0 else "loses" if bills.saving < 0 else "even"
        none_is_cheaper = bills.acting_on_none <= bills.acting_on_all
        policy = self.say("trust.acting_on_none" if none_is_cheaper else "trust.acting_on_all")
        amount = self.wording.money(significant(abs(bills.saving), 3))
        return self.say(f"trust.{key}", doing=doing, amount=amount, n=CASES_COSTED, policy=policy)

    def _money(self) -> list[Block]:
        costs, bills, money = self.wording.config.costs, self.bills, self.wording.money
        if costs is None or bills is None:
            return []
        bars = [Bar(self.say("trust.follow"), bills.following, money(bills.following), "dark")]
        first = self.priority
        title = self.saving_sentence(bills, self.say("trust.following"))
        if first and (own := self.bills_of_the_first) and own != bills:
            names, bill = self.names_of(first), own.following
            bars.insert(0, Bar(self.say("trust.act_on", segments=names), bill, money(bill)))
            if own.saving > max(bills.saving, 0):  # it is page one's advice
                title = self.saving_sentence(own, self.say("action.acting", segments=names))
        for key, bill in (("none", bills.acting_on_none), ("all", bills.acting_on_all)):
            bars.append(Bar(self.say(f"trust.act_on_{key}"), bill, money(bill), "grey"))
        caption = self.say(
            "trust.money_caption",
            n=CASES_COSTED,
            population=self.population(self._best),
            missed=money(costs.missed),
            false_alarm=money(costs.false_alarm),
            caught=money(costs.caught),
        )
        return [BarChart(title, tuple(bars), caption)]
