"""Refuses rows that cannot be in the units that a tree learned, by its cuts and counts alone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import isfinite

import numpy as np

from explainer.errors import Unsettled
from explainer.match.scalings import centres_and_spreads
from explainer.model.schema import Floats, Kind, Rows, Schema
from explainer.model.tree import Tree

MOST_ROWS = 5_000
QUESTIONS = 15
CHANCE = 4.0  # standard errors
NOTABLE = 0.05  # of all the rows, beyond chance, on the wrong side of one question
SCALED_REACH = 8.0  # a scaler leaves a tree's cuts within this distance of zero

GIVE_THE_SCALER = (
    "It seems to have been fitted on scaled values. Give the whole table that it learned from as "
    "--data, or the fitted scaler as --preprocess."
)
_GIVE_RAW_ROWS = "They seem to have been scaled already. Give the rows as they were before scaling."
_GIVE_PERCENTAGES = "They seem to be fractions, as Excel holds 12% as 0.12. Multiply them by 100."


def check_units(tree: Tree, rows: Rows, table_name: str) -> None:
    values = thinned(rows).values
    check_cuts(tree, values, most_moved_column(tree, values), table_name)


def check_cuts(tree: Tree, values: Sequence[Floats], moved: int | None, table_name: str) -> None:
    """`moved` is the most moved column of these values."""
    for index, own in number_cuts(tree).items():
        recorded = values[index][~np.isnan(values[index])]
        if not len(recorded):
            continue
        advice = None
        if _has_scaled_cuts(tree, index, own, recorded) and (
            moved == index or _is_remote(own, recorded)
        ):
            advice = GIVE_THE_SCALER
        elif moved == index and _has_scaled_values(own, recorded):
            advice = _GIVE_RAW_ROWS
        elif moved == index and _fits_as_percentages(tree, values, index, own[0]):
            advice = _GIVE_PERCENTAGES
        elif moved == index and _fits_once_scaled(tree, values, index):
            advice = GIVE_THE_SCALER
        if advice:
            raise Unsettled(
                f"The rows in {table_name} are not in the units that the model learned: "
                f"{_contrast(tree.schema.names[index], own[0], recorded)}. {advice}"
            )


def thinned(rows: Rows, most: int = MOST_ROWS) -> Rows:
    return rows.take(np.arange(0, len(rows), 1 + len(rows) // most))


def number_cuts(tree: Tree) -> dict[int, Floats]:
    """By column, from the largest question down."""
    cuts: dict[int, list[float]] = defaultdict(list)
    for node in tree.largest_questions(200):
        column, edges, _ = tree.answer(tree.children[node][0])
        finite = list(filter(isfinite, edges))
        if tree.schema.columns[column].kind is Kind.NUMBER and len(finite) == 1:
            cuts[column] += finite
    return {column: np.array(found) for column, found in cuts.items()}


def most_moved_column(tree: Tree, values: Sequence[Floats]) -> int | None:
    """The column whose question divides these rows least as it did the learner's, if notably."""
    count, moved = len(values[0]), {}
    reached = {0: np.arange(count)}
    for node in tree.largest_questions(QUESTIONS) if tree.sizes[0] else ():
        rows, children = reached[node], tree.children[node]
        asked = values[tree.asks[node]][rows]
        reached |= {child: rows[tree.answer(child).passes(asked)] for child in children}
        found = np.array([len(reached[child]) for child in children])
        due = tree.sizes[children] / max(1, tree.sizes[node])
        # The learner's own shares are a sample too, and one chosen to be lopsided.
        variance = found.sum() * (1 + count / tree.sizes[0]) * (due * (1 - due) + 0.02)
        moved[node] = (np.abs(found - due * found.sum()) - CHANCE * np.sqrt(variance)).max() / count
    node = max(moved, key=moved.__getitem__, default=0)
    return int(tree.asks[node]) if moved.get(node, 0.0) > NOTABLE else None


def are_decimals(
    numbers: Floats, step: float, room: Floats | float = 0.0
) -> np.typing.NDArray[np.bool_]:
    """Whether each is a multiple of `step`, as far as single precision can tell."""
    gaps = np.abs(numbers - np.round(numbers / step) * step)
    return gaps <= 3e-7 * np.abs(numbers) + 1e-9 + room


def _has_scaled_cuts(tree: Tree, index: int, cuts: Floats, values: Floats) -> bool:
    """A cut lies midway between two values, so it has at most one more digit than they do."""
    step = next((10.0**-n for n in range(4) if are_decimals(values, 10.0**-n).all()), None)
    if step is None or np.median(np.abs(cuts)) > SCALED_REACH or tree.origin.grown_here:
        return False
    # Behind a pipeline's own scaler, a cut is only as exact as single precision left it there.
    slack = np.array([np.ptp(tree.slack.get((index, cut), (cut, cut))) for cut in cuts.tolist()])
    return bool(are_decimals(cuts, min(step, 0.01) / 2, 2 * slack).mean() < 0.5)


def _is_remote(cuts: Floats, values: Floats) -> bool:
    """Whether the values dwarf every cut, which even a single row can show."""
    return bool(np.median(np.abs(values)) > max(4 * np.abs(cuts).max(), SCALED_REACH))


def _has_scaled_values(cuts: Floats, values: Floats) -> bool:
    is_small = np.abs(np.median(values)) <= 1 and np.ptp(values) > 0.3
    has_long_values = are_decimals(values, 1e-4).mean() < 0.5
    return bool(
        is_small
        and has_long_values
        and are_decimals(cuts, 5e-5).all()
        and not are_decimals(values, 1e-4).all()
    )


def _fits_as_percentages(tree: Tree, values: Sequence[Floats], moved: int, cut: float) -> bool:
    sizes = np.abs(values[moved])
    if not (np.nanmedian(sizes) < 1 and np.nanmax(sizes) < abs(cut)):
        return False
    hundredfold = [own * 100 if index == moved else own for index, own in enumerate(values)]
    return most_moved_column(tree, hundredfold) != moved


def _fits_once_scaled(tree: Tree, values: Sequence[Floats], moved: int) -> bool:
    own = values[moved][~np.isnan(values[moved])]
    if abs(own.mean()) < 3 and 0.05 < own.std() < 3:
        return False  # a drift in values of that size would look just the same
    return any(most_moved_column(tree, each) is None for each in rescalings(tree.schema, values))


def rescalings(schema: Schema, values: Sequence[Floats]) -> Iterator[list[Floats]]:
    """The rows after each usual scaler, on all the number columns or on all but the flags."""
    scaled, is_flag = {}, {}
    for index, column in enumerate(schema.columns):
        if column.kind is Kind.NUMBER:
            distinct, counts = np.unique(values[index], return_counts=True)
            centres, spreads = centres_and_spreads(distinct[None, :], counts)
            scaled[index], is_flag[index] = (
                (values[index] - centres[:3]) / spreads[:3],
                len(distinct) <= 2,
            )
    for scaler in range(3):
        yield [scaled[i][scaler] if i in scaled else own for i, own in enumerate(values)]
        if any(is_flag.values()):
            yield [
                own if is_flag.get(i, True) else scaled[i][scaler] for i, own in enumerate(values)
            ]


def _contrast(name: str, cut: float, values: Floats) -> str:
    low, high = values.min(), values.max()
    given = f"is {low:,.6g}" if low == high else f"runs from {low:,.6g} to {high:,.6g}"
    return f'"{name}" {given}, but the model divides it at {cut:,.6g}'
