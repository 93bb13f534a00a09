"""A table's columns as a feed: how their categories are spelled, and whether a test's is broken."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from explainer.match.supplied import Supplied
from explainer.measure.evidence_from_rows import AnsweredTable
from explainer.measure.feed_faults import Spelled, faults_from_counts, feed_faults
from explainer.measure.periods import baseline_of, summary_of
from explainer.model.baseline import Baseline
from explainer.model.column_changes import FeedFault
from explainer.model.evidence import Evidence
from explainer.model.match_record import Doubt
from explainer.model.schema import Kind, Schema
from explainer.model.tree import Tree
from explainer.read.tables.cells import Table
from explainer.read.tables.column_names import find_columns
from explainer.read.tables.values import as_codes

MOST_TEXTS = 2_000  # a column with more is one of codes or notes


def texts_in(table: Table | None, schema: Schema) -> list[dict[str, Spelled]]:
    """For each column of categories, the texts that it holds."""
    found: list[dict[str, Spelled]] = [{} for _ in schema.columns]
    for index, name in enumerate(find_columns(table, schema.names) if table else ()):
        column = schema.columns[index]
        if (
            table is None
            or name is None
            or column.kind is not Kind.CATEGORY
            or not column.categories
        ):
            continue
        cells = table.cells[name].coded
        if len(cells.labels) > MOST_TEXTS:
            continue
        each_once = replace(cells, codes=np.arange(len(cells.labels)))
        codes = as_codes(each_once, column.categories, loosely=cells.spelling is not None)
        for label, code, count in zip(cells.labels, codes, cells.counts.tolist(), strict=True):
            text = unicodedata.normalize("NFC", str(label).strip())
            earlier = found[index].get(text, Spelled(code, 0))
            found[index][text] = Spelled(float(code), earlier.cases + count)
    return found


def counted_tree(tree: Tree | None) -> Tree | None:
    """The tree, if the sizes that it stores are those of real rows."""
    return tree if tree and tree.sizes[0] and tree.origin.has_real_sizes else None


def faults_of_test(
    tree: Tree, data: Supplied | None, test: Supplied, evidence: Evidence
) -> list[FeedFault]:
    """Only those in columns that the model reads, the most important first."""
    if test.chosen is not None:  # it is a part of the same table
        return []
    schema, used = test.rows.schema, evidence.ranked_columns(tree)
    texts = texts_in(test.table, schema)
    if data is None:
        own = None if evidence.subject else counted_tree(tree)
        return faults_from_counts(own, test.rows, texts, used)
    parts = zip(schema.columns, data.rows.values, texts_in(data.table, schema), strict=True)
    then = [summary_of(column, values, None, frozenset(own)) for column, values, own in parts]
    faults = {fault.column: fault for fault in feed_faults(then, test.rows, texts)}
    return [faults[index] for index in used if index in faults]


def with_faults(evidence: Evidence, faults: Sequence[FeedFault], schema: Schema) -> Evidence:
    """A named fault says more than a general doubt about the same rows."""
    named = (Doubt("broken_feed", (schema.names[f.column],), True, fault=f) for f in faults[:2])
    vague = ("rows_differ", "unknown_labels")
    kept = (d for d in evidence.doubts if not (faults and d.is_about_test and d.kind in vague))
    return replace(evidence, doubts=(*named, *kept))


def baseline_from(
    tree: Tree,
    samples: Sequence[Supplied],
    trials: Sequence[AnsweredTable],
    has_test: bool,
    used: Sequence[int],
) -> Baseline:
    spellings = [frozenset(texts) for texts in texts_in(samples[0].table, tree.schema)]
    rows, scored = [each.table for each in trials], [each.all_scored for each in trials]
    return baseline_of(tree, rows, scored, scored[-1] if has_test else None, spellings, set(used))
