"""A table on an engine as a source of rows. One query answers all that a report usually asks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import prod

import numpy as np

from explainer.errors import ExplainerError
from explainer.match.columns import encoded_column
from explainer.measure.printed_cuts import as_printed
from explainer.measure.profiles import MOST_PROFILES, band_edges
from explainer.measure.sources import ArraySource, Lots
from explainer.measure.sql_tally import Outcome, Parted, Parting, tallied
from explainer.model.fingerprints import fingerprints
from explainer.model.schema import Floats, Kind, Rows
from explainer.model.tallies import Weights, counted
from explainer.model.tree import Tree
from explainer.read.tables.cells import Table
from explainer.read.tables.column_names import find_columns
from explainer.read.tables.databases.fetched_cells import is_text
from explainer.read.tables.databases.remote_table import SampledTable

FEW_NUMBERS = 12
FEW_LOTS = 200_000
ROWS_TO_A_LOT = 10  # in the sample: it has then met most of the lots that the table has
MOST_PARTINGS = 100  # engines limit the columns of an answer


@dataclass(eq=False)
class SqlSource:
    table: SampledTable
    tree: Tree
    sample: Rows  # all of the table's sample
    outcome: Outcome | None
    guess: float | None = None  # the one that `tally` will be given, if not the sample's median
    set_aside: Rows | None = None  # rows of the sample that are not to be counted
    with_columns: bool = True  # whether `tally_by` will be asked too
    _parted: dict[int, Parted] = field(default_factory=dict)

    def tally(self, guess: float | None = None) -> Lots:
        lots = self._usual
        if guess is not None and guess != self.centre:
            lots = tallied(self.table, self.tree, self.outcome, guess, [])[0]
        return self._less_set_aside(lots, None)

    def tally_by(self, column: int, edges: Sequence[float] = ()) -> Lots:
        _ = self._usual
        if column not in self._parted or _straddles(self._parted[column], edges):
            self._parted[column] = self.parted([self._parting(column, edges)])[0]
        return self._less_set_aside(self._parted[column].lots, column)

    def parted(self, partings: Sequence[Parting]) -> list[Parted]:
        """In as few queries as keep the answers small."""
        return [each for batch in self._batches(partings) for each in self._run(batch)[1]]

    @property
    def extremes(self) -> Rows:
        """Values to stand for all the rows: a blank if any is, and each leaf's least and highest.

        Their columns differ in length. A printed cut that sends them right sends every row right.
        """
        _, values = self._usual, [np.empty(0)] * len(self.sample.values)
        for index, parted in self._parted.items():
            values[index] = np.concatenate([parted.lots.values, parted.highest])
        return Rows(self.sample.schema, tuple(values))

    @cached_property
    def centre(self) -> float:
        if self.guess is not None or self.tree.schema.classes:
            return self.guess or 0.0
        return self.median

    @property
    def median(self) -> float:
        return self._at_hand.median

    @cached_property
    def _at_hand(self) -> ArraySource:
        return ArraySource(self.sample, self.tree.route(self.sample.values))

    @cached_property
    def _usual(self) -> Lots:
        """It also fills `_parted`, for every column that the tree asks about."""
        wanted = self._usual_edges() if self.with_columns else {}
        first, *later = self._batches([self._parting(*each) for each in wanted.items()]) or [[]]
        lots, parted = self._run(first)
        self._check(lots)
        parted += [each for batch in later for each in self._run(batch)[1]]
        self._parted = dict(zip(wanted, parted, strict=True))
        return lots

    def _usual_edges(self) -> dict[int, list[float]]:
        """At the exact cuts, since no row will lie between one and its printed form."""
        tree = replace(self.tree, schema=as_printed(self.tree, [self.sample]).schema)
        ranked, rows = tree.ranked_columns, self.sample.take(self._at_hand.tally().is_usable)
        return {i: band_edges(tree, rows, i) if i in ranked[:MOST_PROFILES] else [] for i in ranked}

    def _parting(self, index: int, edges: Sequence[float]) -> Parting:
        column, values = self.tree.schema.columns[index], self.sample.values[index]
        source = find_columns(self.table, self.tree.schema.names)[index]
        # Grouping by the values themselves is quickest, unless they could be countless.
        if column.kind is Kind.CATEGORY:
            are_few = not (values == column.unseen_code).any()
        else:
            are_few = column.kind is Kind.NUMBER and len(np.unique(values)) <= FEW_NUMBERS
            are_few = are_few and source is not None and not is_text(self.table.cells[source])
        return Parting(source, column, values, tuple(edges), by_own_values=are_few)

    def _run(self, partings: Sequence[Parting]) -> tuple[Lots, list[Parted]]:
        lots, parted = tallied(self.table, self.tree, self.outcome, self.centre, partings)
        return lots, list(map(self._encoded, partings, parted))

    def _encoded(self, parting: Parting, parted: Parted) -> Parted:
        if parted.own_values is None:
            return parted
        own = Table((parting.column.name,), (parted.own_values,), self.table.source, place=_any_row)
        values = encoded_column(own, parting.column.name, parting.column)
        return Parted(replace(parted.lots, values=values), values, parted.own_values)

    def _batches(self, partings: Sequence[Parting]) -> list[list[Parting]]:
        return list(_batches(partings, self._at_hand.tally(), bool(self.tree.schema.classes)))

    def _check(self, lots: Lots) -> None:
        """The sample is among the rows, so no group can have fewer than the sample has."""
        found, least = (
            counted(each.leaves + 1, len(self.tree) + 1, each.weights)
            for each in (lots, self._at_hand.tally())
        )
        if (found < least).any():
            raise ExplainerError(
                f"The counts that {self.table.whole.connection.title} gives for {self.table.name} "
                "contradict its own rows. Either they changed meanwhile, or a column is stored as "
                "another type than the model learned, such as numbers for labels that were text."
            )

    def _less_set_aside(self, lots: Lots, column: int | None) -> Lots:
        """Those rows are added once more, each counting as minus one."""
        if self.set_aside is None:
            return lots
        source = ArraySource(self.set_aside, self.tree.route(self.set_aside.values))
        own = source.tally() if column is None else source.tally_by(column)
        assert lots.weights is not None
        return Lots(
            np.concatenate([lots.leaves, own.leaves]),
            np.concatenate([lots.outcome, own.outcome]),
            np.concatenate([lots.values, own.values]),
            Weights.joined([lots.weights, Weights.each(len(own.leaves), -1)]),
        )


def _any_row(position: int) -> str:
    return "some row"


def _straddles(parted: Parted, edges: Sequence[float]) -> bool:
    least, highest = (np.searchsorted(edges, each) for each in (parted.lots.values, parted.highest))
    return bool((least != highest).any())


def _batches(partings: Sequence[Parting], rows: Lots, by_outcome: bool) -> Iterator[list[Parting]]:
    """The lots of one query are every combination that occurs. The sample tells how many."""
    first = [rows.leaves.astype(np.float64), *([rows.outcome] if by_outcome else [])]
    batch: list[Parting] = []
    keys = list(first)
    for parting in partings:
        own = _keys(parting)
        if batch and (len(batch) == MOST_PARTINGS or _are_too_many(keys, own)):
            yield batch
            batch, keys = [], list(first)
        batch.append(parting)
        keys.append(own)
    if batch:
        yield batch


def _keys(parting: Parting) -> Floats:
    values = parting.sampled
    if not (parting.by_own_values or parting.column.kind is Kind.CATEGORY):
        values = np.searchsorted(parting.edges, values) + 0 * values
    return np.nan_to_num(values, nan=-1.0)


def _are_too_many(keys: list[Floats], added: Floats) -> bool:
    if np.ptp(added) == 0 or prod(len(np.unique(each)) for each in (*keys, added)) <= FEW_LOTS:
        return False
    return len(np.unique(fingerprints([*keys, added]))) * ROWS_TO_A_LOT > len(added)
