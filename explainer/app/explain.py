"""`explain`: the one call that joins the stages."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from explainer.app import config_checks
from explainer.app.analyse import analyse
from explainer.app.chosen_line import checked_threshold, focus_with_no_rows, settled_config
from explainer.app.databases import OpenTables, TableAccess
from explainer.app.inputs import Inputs, is_path
from explainer.app.report import PathName, Report
from explainer.errors import as_path, refuse_pipe
from explainer.fit.settings import Settings
from explainer.model.evidence import Evidence
from explainer.read.models.read_model import as_steps


def explain(
    source: Any,
    *,
    data: Any = None,
    test: Any = None,
    target: str | None = None,
    sheet: str | int | None = None,
    db: PathName | None = None,
    sample: int | None = None,
    compare: Any = None,
    threshold: float | None = None,
    by: str | Sequence[str] = (),
    preprocess: Any = None,
    feature_names: Sequence[str] | None = None,
    class_names: Mapping[Any, str] | None = None,
    focus: Any = None,
    config: PathName | Mapping[str, Any] | None = None,
    title: str | None = None,
    lang: str | None = None,
    template: PathName | None = None,
    trust: bool = False,
    max_depth: int | None = None,
    max_leaves: int | None = None,
    min_leaf: int | None = None,
    criterion: str | None = None,
    multiway: bool = False,
    ignore: str | Sequence[str] = (),
    progress: Callable[[float], None] | None = None,
    _summarises_rows: bool = True,  # the command line's own: see `Inputs`
) -> Report:
    """Explain a model, or grow a small tree from a table and explain that.

    A table is the path of a CSV, Excel or Parquet file, a pandas or polars frame, or an `(X, y)`
    pair. A folder of Parquet, a DuckDB relation, a Spark DataFrame or a table in `db` is counted
    where it is, and never read whole if it is larger than `sample`.
    The keywords are the flags of `explain report`.

    Parameters
    ----------
    source
        A fitted model, the path of a saved one, or a table to grow a tree from.
    data
        The table that the model learned from. It may be the whole of it, from before any
        preparation or split: those are recovered from the model's own numbers.
    test
        A table of rows that the model never saw.
    target
        The outcome column. Optional where just one column is not an input of the model.
    sheet
        The sheet to read from a workbook, by name or by number from 1.
    db
        A database's URL, or the path of a DuckDB or SQLite file. A table is then a name or a query.
    sample
        The most rows to read from a table that is counted where it is. By default 100,000.
    compare
        A challenger of any kind, or its path; or a list of them. The first that is logistic or
        linear is also the report's equation. By default an equation is fitted; False fits none.
    threshold
        The chance of the focus outcome from which a case is flagged. By default the model's own.
    by
        A column, or several, for whose values or bands the results are given apart. It need not
        be an input of the model.
    preprocess
        A fitted scaler, imputer or encoder that was kept apart from the model, or its path; or a
        list of them in the order applied.
    feature_names
        The columns, in order, of a model that was fitted on arrays.
    class_names
        What to call each outcome, as in `{0: "stayed", 1: "left"}`.
    focus
        The outcome that the reader cares about. By default the rarer of two.
    config
        Your own words, units, costs and look: the path of a TOML file, or a dict of its keys.
    title
        The report's title, in place of the config's.
    lang
        "en" or "ko".
    template
        A folder of templates, each of which replaces ours of the same name.
    trust
        Whether to run a model file's own code, if it cannot be read without.
    max_depth
        For a tree that is grown here: the most questions in a row.
    max_leaves
        For a tree that is grown here: the most groups. With neither limit, it picks its own size.
    min_leaf
        For a tree that is grown here: the fewest rows in a group.
    criterion
        "gini" or "entropy" to predict a class, or "squared_error" to predict a number.
    multiway
        Whether each category gets its own branch, rather than a place in one of two sets.
    ignore
        Columns not to learn from.
    progress
        Called now and then with the share of the work that is done, from 0 to 1.

    Raises
    ------
    ExplainerError
        For any fault in the inputs. It says what is wrong and what to do.

    Examples
    --------
    >>> import explainer, pandas
    >>> loans = pandas.DataFrame({"years": [1, 2, 8, 9], "status": ["bad", "bad", "good", "good"]})
    >>> report = explainer.explain(loans, target="status")
    >>> [rule["prediction"] for rule in report.rules]
    ['bad', 'good']
    """
    access = TableAccess().with_choices(db, sample)
    del db  # some tracebacks show a function's variables, and this one may hold a password
    chosen = config_checks.combined(
        config, class_names, title=title, lang=lang, target=target, focus=focus
    )
    settings = Settings(criterion, max_depth, max_leaves, multiway=multiway)
    if min_leaf is not None:
        settings = replace(settings, min_leaf=min_leaf, min_leaf_is_given=True)
    inputs = Inputs(
        source=source,
        data=data,
        test=test,
        target=chosen.target,
        sheet=sheet,
        challengers=() if compare is False else tuple(as_steps(compare)),
        fits_equation=compare is not False,
        threshold=checked_threshold(threshold),
        by=(by,) if isinstance(by, str) else tuple(by or ()),
        preprocess=preprocess,
        feature_names=feature_names,
        trust=trust,
        settings=settings,
        ignore=(ignore,) if isinstance(ignore, str) else tuple(ignore),
        config=chosen,
        progress=progress or Inputs.progress,
        summarises_rows=_summarises_rows,
    )
    for path in inputs.paths:
        refuse_pipe(path)
    with OpenTables(access) as tables:
        source, data, test = tables.read_source(source), tables.read(data), tables.read(test)
        analysis = analyse(replace(inputs, source=source, data=data, test=test))
    schema = analysis.printed.schema
    chosen, position = settled_config(chosen, schema, analysis.model.evidence or Evidence())
    if analysis.row_noun:
        chosen = replace(chosen, case=analysis.row_noun)
    if threshold is not None:
        position = analysis.printed.origin.threshold_class
    elif position is None and analysis.original and not analysis.has_groups:
        position = focus_with_no_rows(analysis.original.model)
    config_checks.check_config(chosen, analysis, position is not None or len(schema.classes) == 2)
    own_files = [Path(each).absolute() for each in (config, chosen.logo) if is_path(each)]
    templates = None if template is None else as_path(template, "template").absolute()
    own_files += templates.glob("*") if templates else ()
    return Report(
        analysis, chosen, position, templates, (*access.files(*inputs.given), *own_files), access
    )
