"""Page one's pairs of bars: the two sides of each column that matters most."""

from dataclasses import replace
from functools import cached_property
from itertools import chain

from explainer.findings.contrasts import (
    Band,
    Contrast,
    against_the_rest,
    contrast,
    first_question,
    points_against_the_equation,
    points_against_the_model,
)
from explainer.model.conditions import Condition
from explainer.model.schema import Kind
from explainer.words.blocks import (
    Bar,
    BarChart,
)
from explainer.words.column_bands import BandsPart
from explainer.words.english import capitalised
from explainer.words.judgement import shared

MOST_CONTRASTS = 3
NEGATIONS = ("none_of", "all_but")
FAINT, MINOR, MUCH_LESS = 0.12, 0.25, 0.5  # of the widest contrast
MINOR_FACTOR = 0.1  # of the greatest importance
MANY_BLANKS = 0.05  # of the cases


class ContrastsPart(BandsPart):
    def _side(self, band: Band, subject: int | None) -> Bar:
        label = self._on_a_bar(self._side_label(band.condition), band)
        return replace(self._bar(band, subject), label=label)

    def _side_label(self, side: Condition) -> str:
        """A cut is worded as the segments word theirs, and so are a few categories."""
        is_category = self.findings.schema.columns[side.column].kind is Kind.CATEGORY
        is_few = (
            len(side.codes) > 1 and self.phrasing_of_rows.is_simple(side) if is_category else True
        )
        return self.phrasing_of_rows.with_units(side) if is_few else self._label(side)

    @shared
    def _clear(self) -> dict[int, Contrast]:
        """By column."""
        pairs = zip(self._telling, self._profiles, strict=True)
        asked = [c for segment in self.findings.segments for c in segment.group.conditions]
        if found := self.spotlit:
            named = {condition.column for condition in found.conditions}
            asked = [*found.conditions, *(c for c in asked if c.column not in named)]
        made = (contrast(p, self.findings.schema, self._subject(b), asked) for p, b in pairs)
        by_column = {each.high.condition.column: each for each in made if each}
        if not self._are_of_the_test:  # these two count past cases
            if first := first_question(self.findings):  # a small table's bands may show nothing
                by_column.setdefault(first.high.condition.column, first)
            if own := self._of_the_headline:  # so that the page has one cut, and one "rest"
                by_column[own.high.condition.column] = own
        return {c: by_column[c] for c in self.findings.ranked_columns if c in by_column}

    @property
    def _are_of_the_test(self) -> bool:
        """While the table counts the past cases that the model stores."""
        evidence = self.findings.evidence
        return bool(self.findings.past and evidence.profiles and evidence.data is None)

    @property
    def sample_note(self) -> str:
        return self.say("drivers.counted_test") if self._are_of_the_test else ""

    @property
    def _of_the_headline(self) -> Contrast | None:
        found, tree = self.spotlit, self.findings.outline.tree
        if found is None or len(found.conditions) != 1:
            return None
        answers = (node for node in tree.children[0] if tree.path(node) == found.conditions)
        parts = [each.leaves for each in found.segments] or map(tree.leaves_under, answers)
        leaves = tuple(chain.from_iterable(parts))
        return against_the_rest(self.findings, leaves, found.subject) if leaves else None

    def _misleads(self, column: int) -> bool:
        return column in self._clear and points_against_the_model(
            self.findings, self._clear[column]
        )

    def _is_gainsaid(self, found: Contrast) -> bool:
        """An equation's one slope says nothing of numbers that are only names, as months are."""
        is_named = self.wording.has_labels(found.high.condition.column)
        return not is_named and points_against_the_equation(self.findings, found)

    def _counts_for_little(self, column: int) -> bool:
        """Its plain counts may then only echo another column's."""
        importance = self.findings.importance
        return bool(importance[column] < MINOR_FACTOR * importance.max())

    @cached_property
    def _contrasts(self) -> list[Contrast]:
        found = [each for column, each in self._clear.items() if not self._misleads(column)]
        found = [each for each in found if not self._counts_for_little(each.high.condition.column)]
        found[1:] = [each for each in found[1:] if not self._is_gainsaid(each)]
        widest = max((each.gap for each in found), default=0.0)
        # A reader looks here for the columns that the table has just shown.
        met = [each for each in found if each.high.condition.column in self._in_the_segments]
        found = [c for c in found if c.gap >= (FAINT if c in met else MINOR) * widest]
        main = self.findings.ranked_columns[:MOST_CONTRASTS]

        named = [each.column for each in self.spotlit.conditions] if self.spotlit else []

        def claim(each: Contrast) -> tuple[bool, bool, float]:
            is_main = each.high.condition.column in main
            weight = each.gap * (1 + is_main + (each in met))
            return each.high.condition.column in named, is_main or each in met, weight

        chosen = found[:1] + sorted(found[1:], key=claim, reverse=True)
        return [each for each in found if each in chosen[:MOST_CONTRASTS]]

    @cached_property
    def _in_the_segments(self) -> set[int]:
        return {c.column for each in self.findings.segments for c in each.group.conditions}

    @property
    def contrasted(self) -> dict[int, Contrast]:
        """Page one's contrasts, by column."""
        return {each.high.condition.column: each for each in self._contrasts}

    @property
    def contrast_heading(self) -> str:
        """A column can matter to the model and show nothing by itself."""
        shown = list(self.contrasted)
        are_first = shown == self.findings.ranked_columns[: len(shown)]
        key = "opening.matters" if are_first else "opening.differences"
        return self.say(key, columns=self.plain_names(shown))

    def passed_over(self) -> list[str]:
        """A word on the model's main columns that have no contrast, as page two ranks them."""
        main = self.findings.ranked_columns[:MOST_CONTRASTS]
        left = [c for c in main if not (c in self.contrasted or self._counts_for_little(c))]
        faint = [column for column in left if self._is_faint(column)]
        kinds = {"faint": faint, "also": [column for column in left if column not in faint]}
        return [
            self.say(f"opening.{kind}", columns=self.plain_names(columns), n=len(columns))
            for kind, columns in kinds.items()
            if columns
        ]

    def _is_faint(self, column: int) -> bool:
        """Even between its highest band and its lowest; and no other figure makes much of it."""
        importance = self.findings.importance
        if (
            column in self._in_the_segments
            or importance[column] > importance[[*self.contrasted]].min()
        ):
            return False
        bands = next((b for b in self._profiles if b[0].condition.column == column), [])
        if len(bands) < 2 or self.findings.has_many_verdicts:
            return False
        levels = [band.record.level(self.findings.focus) for band in bands]
        return max(levels) - min(levels) < MUCH_LESS * min(each.gap for each in self._contrasts)

    def contrasts(self) -> list[BarChart]:
        charts = []
        for high, low, subject in self._contrasts:
            caption = ""
            if self.findings.has_many_verdicts and subject is not None:
                caption = self.say("opening.share_of", outcome=self.wording.outcome(subject))
            bars = self._side(high, subject), replace(self._side(low, subject), tone="grey")
            opposites = (self.say(f"answer.{key}", values=bars[0].label) for key in NEGATIONS)
            if bars[1].label.casefold() in (each.casefold() for each in opposites):
                bars = bars[0], replace(bars[1], label=capitalised(self.say("answer.others")))
            if self.spotlit and self.spotlit.is_low:  # colour marks the headline's side
                bars = replace(bars[1], tone="accent"), replace(bars[0], tone="grey")
            charts.append(BarChart(self._name([high]), bars, caption, labels_above=True))
        reach = tuple(bar.value for chart in charts for bar in chart.bars)
        return [replace(chart, reach=reach) for chart in charts]

    @property
    def contrast_caption(self) -> str:
        if self.findings.has_many_verdicts:
            are_of_one = len({each.subject for each in self._contrasts}) == 1
            return "" if are_of_one else self.say("opening.contrasts_mix")
        return self.say("opening.contrasts", measure=self._measure)

    @property
    def blanks_note(self) -> str:
        """Without them, both bars of a pair could lie on one side of the overall figure."""
        columns = []
        for bands in self._profiles:
            blank, everyone = bands[-1], sum(band.record.cases for band in bands)
            found = self.contrasted.get(blank.condition.column)
            is_left_out = found and not (found.high.condition.blank or found.low.condition.blank)
            if (
                is_left_out
                and not blank.condition.edges
                and blank.record.cases > MANY_BLANKS * everyone
            ):
                columns.append(blank.condition.column)
        return self.say("opening.blanks", columns=self.plain_names(columns)) if columns else ""
