"""Every plain way to lay a table's columns out as so many nameless inputs."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, product

from explainer.match.raw_table import RawTable
from explainer.match.recovery.ingredients import dummies_of, whole_columns
from explainer.match.recovery.options import Ingredient
from explainer.match.recovery.row_sets import is_unique

MOST_DROPPED = 4
MOST_SUBSETS = 3_000
MOST_LAYOUTS = 80
MOST_NUMBERS_DUMMIED = 7


def plain_layouts(table: RawTable, width: int) -> list[list[Ingredient]]:
    """Those that drop the fewest columns come first, and an identifier is the first to go."""
    whole = whole_columns(table)
    telling = [each for each in whole if not is_unique(table.columns[each.column])]
    fewer = (
        list(kept)
        for dropped in range(min(MOST_DROPPED, len(telling) - 1) + 1)
        for kept in combinations(telling, len(telling) - dropped)
    )
    every_dummy = {each: dummies_of(table.columns[each.column]) for each in whole}
    dummies = {x: own for x, own in every_dummy.items() if table.columns[x.column].numbers is None}
    found: dict[tuple[Ingredient, ...], None] = {}
    for kept in (whole, *islice(fewer, MOST_SUBSETS)):
        styles = (x for order in _orders(table, kept) for x in _styles(table, order, dummies))
        found |= {tuple(each): None for each in styles if len(each) == width}
        if len(found) >= MOST_LAYOUTS:
            break
    found |= dict.fromkeys(islice(_of_numbers(table, telling, every_dummy, width), MOST_LAYOUTS))
    return [list(each) for each in found]


def renamed_in_place(table: RawTable, named: Sequence[Ingredient | None]) -> list[list[Ingredient]]:
    """The plain layouts in which the inputs that kept their names have their own columns."""
    return [
        layout
        for layout in plain_layouts(table, len(named))
        if all(own in (None, each) for own, each in zip(named, layout, strict=True))
    ]


def _orders(table: RawTable, kept: list[Ingredient]) -> Iterator[list[Ingredient]]:
    """An age that takes a year's place is added after the other columns."""
    yield kept
    if years := [each for each in kept if table.columns[each.column].is_year]:
        yield [each for each in kept if each not in years] + years


def _of_numbers(
    table: RawTable, kept: list[Ingredient], dummies: dict[Ingredient, list[Ingredient]], width: int
) -> Iterator[tuple[Ingredient, ...]]:
    """With dummies for some number columns too, such as a class from 1 to 3. None is dropped."""
    texts = {x: dummies[x] for x in kept if table.columns[x.column].numbers is None}
    few = [x for x in kept if x not in texts and dummies[x]][:MOST_NUMBERS_DUMMIED]
    for count in range(len(few), 0, -1) if width > len(kept) else ():
        for chosen in combinations(few, count):
            styles = _styles(table, kept, texts | {x: dummies[x] for x in chosen})
            yield from (tuple(each) for each in styles if len(each) == width)


def _styles(
    table: RawTable, kept: list[Ingredient], dummies: dict[Ingredient, list[Ingredient]]
) -> Iterator[list[Ingredient]]:
    yield kept
    if not dummies:
        return
    for first, fewest in product((0, 1), (2, 3)):  # a column of two labels may have become codes
        blocks = {}
        for each in kept:
            labels = [
                x for x in dummies.get(each, ()) if x.level != table.columns[x.column].levels.blank
            ]
            if len(labels) >= fewest:
                blocks[each] = labels[first:]
        others = [each for each in kept if each not in blocks]
        together = [dummy for block in blocks.values() for dummy in block]
        yield others + together
        yield together + others
        yield [part for each in kept for part in blocks.get(each, [each])]
