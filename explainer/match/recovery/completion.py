"""Fills in the inputs that a model never asks about, of which its numbers show nothing."""

from collections.abc import Mapping

from explainer.match.recovery.habits import left_by_order
from explainer.match.recovery.options import Ingredient, Options
from explainer.match.recovery.results import Puzzle
from explainer.model.schema import Kind
from explainer.read.models.preparation import Recoding


def completed(puzzle: Puzzle, chosen: Mapping[int, Options]) -> tuple[Recoding | None, ...]:
    ingredients = list(puzzle.named)
    if not any(ingredients):
        possible = [
            {chosen[j].ingredient} if j in chosen else None for j in range(len(ingredients))
        ]
        for index, left in enumerate(left_by_order(puzzle, possible) or []):
            ingredients[index] = next(iter(left)) if len(left) == 1 else None
    return tuple(
        chosen[index].recoding() if index in chosen else _unasked(puzzle, index, ingredient)
        for index, ingredient in enumerate(ingredients)
    )


def _unasked(puzzle: Puzzle, index: int, ingredient: Ingredient | None) -> Recoding | None:
    """Any value will do, so it takes every row."""
    if ingredient is None:
        return None
    raw = puzzle.table.columns[ingredient.column]
    if ingredient.level is not None:
        return Recoding(raw.name, "dummy", raw.levels.labels, equals=ingredient.level)
    if puzzle.schema.columns[index].kind is not Kind.NUMBER:
        return Recoding(raw.name)
    if raw.numbers is not None:
        return Recoding(raw.name, blank=0.0, is_percentage=raw.is_percentage)
    return Recoding(raw.name, "dummy", raw.levels.labels, equals=0) if raw.has_few_levels else None
