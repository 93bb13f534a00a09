"""`explain`: the one call that joins the stages."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from explainer import preferences
from explainer.analysis import Inputs, analyse, is_path
from explainer.fit.settings import Settings
from explainer.report import Name, Report


def explain(
    source: Any,
    *,
    data: Any = None,
    test: Any = None,
    target: str | None = None,
    sheet: str | int | None = None,
    compare: Any = None,
    preprocess: Any = None,
    feature_names: Sequence[str] | None = None,
    class_names: Mapping[Any, str] | None = None,
    focus: Any = None,
    config: Name | Mapping[str, Any] | None = None,
    title: str | None = None,
    lang: str | None = None,
    template: Name | None = None,
    trust: bool = False,
    max_depth: int | None = None,
    max_leaves: int | None = None,
    min_leaf: int | None = None,
    criterion: str | None = None,
    multiway: bool = False,
    ignore: str | Sequence[str] = (),
    progress: Callable[[float], None] | None = None,
) -> Report:
    """Explain a model (live, or the path of a saved one), or a table with its `target`.

    `data` and `test` are each a path, a frame or an `(X, y)` pair. The keywords are the flags of
    `explain report`; `progress` is called with the share of the work done so far.
    """
    chosen = preferences.combined(config, class_names, title=title, lang=lang, target=target)
    settings = Settings(criterion, max_depth, max_leaves, multiway=multiway)
    if min_leaf is not None:
        settings = replace(settings, min_leaf=min_leaf, min_leaf_is_given=True)
    inputs = Inputs(
        source=source,
        data=data,
        test=test,
        target=chosen.target,
        sheet=sheet,
        compare=compare,
        preprocess=preprocess,
        feature_names=feature_names,
        trust=trust,
        settings=settings,
        ignore=(ignore,) if isinstance(ignore, str) else tuple(ignore),
        class_names=chosen.classes,
        progress=progress or Inputs.progress,
    )
    analysis = analyse(inputs)
    schema = analysis.printed.schema
    chosen = preferences.with_class_names(chosen, schema)
    position = preferences.focus_position(chosen.focus if focus is None else focus, chosen, schema)
    preferences.check_config(chosen, analysis, position is not None or len(schema.classes) == 2)
    own_files = [Path(each).absolute() for each in (config, chosen.logo) if is_path(each)]
    templates = None if template is None else Path(template).absolute()
    own_files += templates.glob("*") if templates else ()
    return Report(analysis, chosen, position, templates, (*inputs.paths, *own_files))
