"""Narrows the options that all pass, by what the settled inputs show of the analyst's way."""

from collections.abc import Mapping, Sequence

import numpy as np

from explainer.match.recovery.ingredients import beside_neighbours, in_usual_order
from explainer.match.recovery.options import Ingredient, Options
from explainer.match.recovery.results import Puzzle
from explainer.model.schema import Bools

Live = Mapping[int, list[Options]]


def in_one_order(puzzle: Puzzle, live: Live) -> Live:
    """Nameless inputs keep the order of the table, where they can."""
    if all(puzzle.put_forward(index) for index in live):
        return live
    possible = [
        {each.ingredient for each in live[index]} if index in live else None
        for index in range(len(puzzle.named))
    ]
    narrowed = left_by_order(puzzle, possible) or beside_neighbours(puzzle.table, possible)
    return {
        index: [each for each in options if each.ingredient in (narrowed[index] or ())] or options
        for index, options in live.items()
    }


def left_by_order(
    puzzle: Puzzle, possible: Sequence[set[Ingredient] | None]
) -> list[set[Ingredient]] | None:
    """By the plain layouts that drop the fewest columns, or else by any that keeps the order."""
    if any(puzzle.named):
        return None
    fitting = [
        layout
        for layout in puzzle.layouts
        if all(each is None or x in each for x, each in zip(layout, possible, strict=True))
    ]
    if not fitting:
        return in_usual_order(puzzle.table, possible)
    most = max(len({x.column for x in layout}) for layout in fitting)
    fullest = [layout for layout in fitting if len({x.column for x in layout}) == most]
    return list(map(set, zip(*fullest, strict=True)))


def with_one_scaler(live: Live) -> Live:
    """Inputs of one sort, amounts or not, were all scaled or all left; and by the same scaler."""
    names = {
        j: {x for each in options for x in each.scalers.tolist()} for j, options in live.items()
    }
    scaled = {j for j in live if not names[j] & {"", "units"}}
    left = {j for j in live if names[j] == {""}}
    scalers = set.intersection(*(names[j] for j in scaled)) if scaled else set()
    narrowed = {}
    for index, options in live.items():
        alike = {j for j in live if live[j][0].is_amount == options[0].is_amount}
        allowed = scalers | {"", "units"}
        if alike & scaled and not alike & left:
            allowed = scalers
        elif alike & left and not alike & scaled:
            allowed = {"", "units"}
        narrowed[index] = _those(
            options, [np.isin(each.scalers, list(allowed)) for each in options]
        )
    return narrowed


def with_one_fill(live: Live) -> Live:
    """Blanks among numbers were filled in one way, if one way suits them all."""
    common = -1
    for options in live.values():
        common &= int(np.bitwise_or.reduce(np.concatenate([each.fills for each in options])))
    return {
        index: _those(options, [each.fills & common != 0 for each in options])
        for index, options in live.items()
    }


def _those(options: list[Options], chosen: list[Bools]) -> list[Options]:
    """The same list, where that would leave all of it or none."""
    if all(mask.all() for mask in chosen) or not any(mask.any() for mask in chosen):
        return options
    return [each.take(mask) for each, mask in zip(options, chosen, strict=True) if mask.any()]
