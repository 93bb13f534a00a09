"""A column's outcome as two figures: one side of it against the other."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise, permutations, starmap
from math import inf, sqrt
from typing import NamedTuple

from explainer.findings.segments import Leaves, description
from explainer.findings.summary import Findings
from explainer.model.conditions import Condition
from explainer.model.evidence import Profile
from explainer.model.schema import Kind, Schema
from explainer.model.tallies import Outcomes, record, records

SOLID_BAND = 20  # a smaller one is too shaky for page one
SLIVER = 0.01  # of the cases: and so is a smaller share
FEWEST_BANDS, MOST_BANDS = 3, 5
SUDDEN = 3  # times the range of the other bands
BEYOND_LUCK = 2.5  # standard errors: the pair is the best of several
_UNKNOWN = re.compile(
    r"unknown|not[ _](known|recorded|stated|available)|missing|no[ _](data|info)|\?|미상|불명", re.I
)


class Band(NamedTuple):
    condition: Condition
    record: Outcomes


class Contrast(NamedTuple):
    high: Band
    low: Band
    subject: int | None

    @property
    def gap(self) -> float:
        return self.high.record.level(self.subject) - self.low.record.level(self.subject)

    @property
    def clearness(self) -> float:
        """The gap in standard errors."""
        first, second = self.high.record, self.low.record
        if self.subject is None:
            variance = first.deviation**2 / first.cases + second.deviation**2 / second.cases
        else:
            hits = first.counts[self.subject] + second.counts[self.subject]
            rate = hits / (first.cases + second.cases)
            variance = rate * (1 - rate) * (1 / first.cases + 1 / second.cases)
        if not variance:
            return inf if self.gap else 0.0
        return self.gap / sqrt(variance)


def bands_of(profile: Profile, schema: Schema) -> list[Band]:
    """Those with enough rows to show."""
    cells = records(profile.outcomes, schema.is_regression)
    return [Band(band, cell) for band, cell in zip(profile.bands, cells, strict=True) if cell]


def in_few_bands(profile: Profile, schema: Schema, subject: int | None) -> list[Band]:
    """A scale's bands, with slivers joined to a neighbour, and then the most alike joined.

    Empty if a band was too small to keep, since a joined figure would then leave it out.
    """
    count = sum(bool(band.edges) for band in profile.bands)
    if not count or not profile.outcomes.cases[:count].all():
        return []

    def joined(start: int, stop: int) -> Band:
        edges = profile.bands[start].edges[0], profile.bands[stop - 1].edges[-1]
        cell = record(profile.outcomes, slice(start, stop), schema.is_regression)
        assert cell
        return Band(profile.bands[start]._replace(edges=edges), cell)

    def worth_of(pair: tuple[Band, Band]) -> tuple[bool, float]:
        is_solid = min(band.record.cases for band in pair) >= SOLID_BAND
        return is_solid, abs(Contrast(*pair, subject).gap)

    borders = list(range(count + 1))
    while True:
        bands = list(starmap(joined, pairwise(borders)))
        worths = list(map(worth_of, pairwise(bands)))
        if len(bands) <= FEWEST_BANDS or (len(bands) <= MOST_BANDS and min(worths)[0]):
            return [*bands, *bands_of(profile, schema)[count:]]
        del borders[1 + worths.index(min(worths))]


def trend_of(bands: Sequence[Band], subject: int | None) -> str:
    """ "rises" or "falls", after "mostly_" if one step goes back by what could be luck."""
    levels = [band.record.level(subject) for band in bands]
    if len(bands) < 3 or levels[0] == levels[-1]:
        return ""
    way = "rises" if levels[-1] > levels[0] else "falls"
    upward = bands if way == "rises" else bands[::-1]
    back = [c for a, b in pairwise(upward) if (c := Contrast(a, b, subject)).gap > 0]
    if not back:
        return way
    is_slight = back[0].clearness < BEYOND_LUCK and back[0].gap < abs(levels[-1] - levels[0]) / 4
    return f"mostly_{way}" if len(back) == 1 and is_slight else ""


def sudden_rise(bands: Sequence[Band], subject: int | None) -> Band | None:
    """The band at one end of a scale, if it stands far above the others and they are alike."""
    if len(bands) < 4:
        return None
    for end, others in ((bands[-1], bands[:-1]), (bands[0], bands[1:])):
        levels = [band.record.level(subject) for band in others]
        if end.record.level(subject) - max(levels) > SUDDEN * (max(levels) - min(levels)):
            return end
    return None


def is_pooled(band: Condition, schema: Schema) -> bool:
    column = schema.columns[band.column]
    is_category = column.kind is Kind.CATEGORY
    return is_category and (len(band.codes) > 1 or column.unseen_code in band.codes)


def contrast(
    profile: Profile, schema: Schema, subject: int | None, asked: Collection[Condition]
) -> Contrast | None:
    """The two sides of a number's clearest cut, or a column's highest band and its lowest.

    A cut that the reader has just met, among the `asked` conditions, goes before any other.
    """
    pairs = list(_sides_of_each_cut(profile, schema)) or [bands_of(profile, schema)]
    found = []
    for bands in pairs:
        fewest = max(SOLID_BAND, SLIVER * sum(band.record.cases for band in bands))
        solid = [
            band
            for band in bands
            if band.record.cases >= fewest and _is_telling(band.condition, schema)
        ]
        solid.sort(key=lambda band: band.record.level(subject))
        if len(solid) > 1:
            found.append(Contrast(solid[-1], solid[0], subject))
    clear = [each for each in found if each.clearness > BEYOND_LUCK]
    met = {e for c in asked if c.column == profile.bands[0].column for e in c.edges} - {-inf, inf}
    familiar = [each for each in clear if met.intersection(each.high.condition.edges)]
    return max(familiar or clear, key=lambda each: each.clearness, default=None)


def first_question(findings: Findings) -> Contrast | None:
    """The two answers to it, where it is a cut in a number and they differ clearly."""
    tree = findings.outline.tree
    if len(tree.children[0]) != 2 or tree.schema.columns[tree.asks[0]].kind is Kind.CATEGORY:
        return None
    return against_the_rest(findings, tree.leaves_under(tree.children[0][0]), findings.focus)


def against_the_rest(findings: Findings, leaves: Leaves, subject: int | None) -> Contrast | None:
    """Where one plain condition holds these leaves, and they differ clearly from the others."""
    tree = findings.outline.tree
    others = tuple(leaf for leaf in tree.leaves.tolist() if leaf not in leaves)
    if (findings.has_many_verdicts and subject is None) or not findings.evidence.profiles:
        return None
    sides = []
    for part in (leaves, others):
        conditions, cell = description(tree, part), findings.counted(findings.together(part))
        if not (conditions and len(conditions) == 1 and cell and cell.cases >= SOLID_BAND / 2):
            return None
        is_category = tree.schema.columns[conditions[0].column].kind is Kind.CATEGORY
        if not is_category and len(conditions[0].edges) != 2:
            return None
        sides.append(Band(conditions[0], cell))
    low, high = sorted(sides, key=lambda side: side.record.level(subject))
    found = Contrast(high, low, subject)
    return found if found.clearness > BEYOND_LUCK else None


def says_unknown(label: str) -> bool:
    return bool(_UNKNOWN.fullmatch(label.strip()))


def _is_telling(band: Condition, schema: Schema) -> bool:
    """Not "all others", nor a category that only says that the answer is not known."""
    if is_pooled(band, schema):
        return False
    labels = schema.columns[band.column].categories
    return not (labels and band.edges and says_unknown(str(labels[band.codes[0]])))


def points_against_the_model(findings: Findings, found: Contrast) -> bool:
    """The model, which allows for the other columns, points the other way: Simpson's paradox."""
    high, low = found.high.condition, found.low.condition
    driver = next((each for each in findings.drivers if each.column == high.column), None)
    if driver is None or driver.subject != found.subject or not (high.edges and low.edges):
        return False
    if driver.trend and driver.trend.endswith(("higher", "lower")):
        return driver.trend.endswith("higher") != (high.edges[0] > low.edges[0])
    if driver.ranked and {*high.codes, *low.codes} <= {*driver.ranked}:
        return max(map(driver.ranked.index, high.codes)) < min(map(driver.ranked.index, low.codes))
    if driver.trend == "answer" and driver.answer:
        return (driver.answer & high).edges == () and (driver.answer & low).edges == low.edges
    return False


def points_against_the_equation(findings: Findings, found: Contrast) -> bool:
    """Of a number whose direction the model leaves open. The equation allows for the others too."""
    high, low, equation = found.high.condition, found.low.condition, findings.equation
    trend = next((each.trend for each in findings.drivers if each.column == high.column), None)
    if equation is None or trend != "both" or not (high.edges and low.edges):
        return False
    for effect in findings.evidence.effects:
        if equation.schema.names[effect.column] == findings.schema.names[high.column]:
            place = (found.subject or 0) if len(effect.before) > 1 else 0
            change = effect.after[place] - effect.before[place]
            rises = change * (effect.end - effect.start) > 0
            return rises != (high.edges[0] > low.edges[0])
    return False


def is_flat(bands: Sequence[Band], subject: int | None) -> bool:
    """No band differs clearly from any other, though each has the rows to show it."""
    if any(band.record.cases < SOLID_BAND for band in bands):
        return False
    return all(Contrast(a, b, subject).clearness <= BEYOND_LUCK for a, b in permutations(bands, 2))


def _sides_of_each_cut(profile: Profile, schema: Schema) -> Iterator[list[Band]]:
    column = profile.bands[0].column
    count = sum(bool(band.edges) for band in profile.bands)  # any band of blanks comes last
    # A band that was too small to keep would be missing from its side's figure.
    if schema.columns[column].kind is Kind.CATEGORY or not profile.outcomes.cases[:count].all():
        return
    for place in range(1, count):
        cut = profile.bands[place].edges[0]
        below = record(profile.outcomes, slice(place), schema.is_regression)
        above = record(profile.outcomes, slice(place, count), schema.is_regression)
        assert below and above
        yield [
            Band(Condition(column, (-inf, cut), False), below),
            Band(Condition(column, (cut, inf), False), above),
        ]
