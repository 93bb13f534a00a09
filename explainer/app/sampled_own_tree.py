"""Our own tree, grown from a sample, is counted on the whole table."""

from dataclasses import replace

from explainer.app.counted_rows import CountedRows, samplings
from explainer.app.databases import is_sampled
from explainer.app.sampled_roles import is_copied, outcome_of, source_of, with_whole
from explainer.match.columns import match_rows
from explainer.match.roles import UNVERIFIED
from explainer.match.supplied import Supplied
from explainer.measure.sql_source import SqlSource
from explainer.model.evidence import Evidence
from explainer.model.tree import Tree


def counted_samples(
    tree: Tree, data: Supplied, test: Supplied | None, evidence: Evidence
) -> tuple[Supplied, Supplied | None, Evidence]:
    """The past is then every row but those that were set aside, learned from or not."""
    drawn = tuple(each._replace(grew_the_tree=True) for each in samplings("data", data.table))
    if is_sampled(table := data.table):
        aside = test.rows if test and evidence.held_out else None
        rows = match_rows(table, data.rows.schema, data.target) if aside else data.rows
        source = SqlSource(table, tree, rows, outcome_of(data), set_aside=aside)
        data, evidence = CountedRows.beside(data, source), replace(evidence, data_is_training=False)
    if test is None or evidence.held_out:
        return data, test, replace(evidence, samplings=drawn)
    is_copy = is_copied(data, test)
    if is_copy:
        return data, None, replace(evidence, test_was_seen=True, samplings=drawn)
    test = with_whole(test, tree, None if tree.schema.classes else source_of(data, tree).median)
    doubts = (UNVERIFIED,) if is_copy is None else ()
    return (
        data,
        test,
        replace(evidence, doubts=doubts, samplings=drawn + samplings("test", test.table)),
    )
