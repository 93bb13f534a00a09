"""Matching where a table is only a sample.

A model's numbers prove a preparation or a split only on all the rows that it learned from. On a
part of them a search could only mislead, so none is made: names and the config must settle it.
"""

from dataclasses import replace
from functools import cached_property

from explainer.app.databases import is_sampled
from explainer.config import Config
from explainer.errors import Unsettled
from explainer.match.as_given import supplied_for
from explainer.match.given_tables import GivenTables
from explainer.match.matching import Matched, matched
from explainer.match.outcomes import OutcomeCoding, coding_by_class_names
from explainer.match.roles import Samples
from explainer.match.stated import Known
from explainer.model.evidence import MOST_ROWS_TO_FETCH, Evidence, Model
from explainer.read.models.non_tree import schema_of
from explainer.read.models.readings import OpenedModel, Reading
from explainer.read.models.sklearn.checksums import Checksums


def matched_or_sampled(
    opened: OpenedModel, tables: GivenTables, config: Config, hints: Known | None = None
) -> Matched:
    """Where any table is a sample, only the first is matched: `sampled_roles` settles the rest."""
    if not any(map(is_sampled, tables.all)):
        return matched(opened, tables, config, hints)
    first = tables if tables.data is None else replace(tables, test=None)
    if not is_sampled(table := first.all[0]):
        return matched(opened, first, config, hints)
    readings = tuple(_UnsearchedReading(each.assembly) for each in opened.readings)
    try:
        match = matched(replace(opened, readings=readings), first, config, hints)
    except Unsettled as question:
        size = table.whole.size
        why = f"Only {len(table):,} of the {size:,} rows of {table.name} were read."
        if size <= MOST_ROWS_TO_FETCH:
            why += f" If the model learned from it, --sample {size} reads it whole to settle this."
        raise Unsettled(f"{question} {why}") from None
    return _without_roles(match, first, config)


def coding_of(match: Matched, config: Config) -> OutcomeCoding | None:
    return match.known.outcome or coding_by_class_names(config.classes, schema_of(match.model))


class _UnsearchedReading(Reading):
    """It shows no counts, so no search is made for rows that reproduce them."""

    @cached_property
    def checksums(self) -> Checksums:
        return Checksums(used=Reading(self.assembly).checksums.used)


def _without_roles(match: Matched, tables: GivenTables, config: Config) -> Matched:
    """Whatever the sample's own counts happened to suggest."""
    model, found = match.model, match.samples.evidence
    rows = supplied_for(schema_of(model), tables.all[0], tables.target, coding_of(match, config))
    saved = (model.evidence if isinstance(model, Model) else None) or Evidence()
    record = found.preparation and replace(found.preparation, training_rows=None, test_rows=None)
    doubts = () if tables.data is None else found.doubts
    data, test = (None, rows) if tables.data is None else (rows, None)
    evidence = replace(saved, preparation=record, doubts=doubts)
    return replace(match, samples=Samples(data, test, evidence))
