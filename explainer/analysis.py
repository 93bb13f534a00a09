"""From the user's inputs to a model with its evidence: read, fit, measure."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeGuard

from explainer.errors import UsageError
from explainer.findings.equation import effects, rounded
from explainer.findings.printed import as_printed
from explainer.findings.strays import with_erratic_strays_stated
from explainer.fit.settings import Settings
from explainer.model.evidence import Evidence, Model
from explainer.model.linear import Equation
from explainer.model.tree import Tree
from explainer.read.models import is_model_file, read_equation, read_model
from explainer.read.opaque import Opaque

if TYPE_CHECKING:
    from explainer.tabular import Original

TABLE_SUFFIXES = {".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet"}


@dataclass(frozen=True)
class Inputs:
    source: Any
    data: Any = None
    test: Any = None
    target: str | None = None
    sheet: str | int | None = None
    compare: Any = None
    preprocess: Any = None
    feature_names: Sequence[str] | None = None
    trust: bool = False
    settings: Settings = field(default_factory=Settings)
    ignore: Sequence[str] = ()
    class_names: Mapping[str, str] = field(default_factory=dict)
    progress: Callable[[float], None] = lambda share: None

    @property
    def paths(self) -> tuple[Path, ...]:
        given = self.source, self.data, self.test, self.compare, self.preprocess
        return tuple(Path(each).absolute() for each in given if is_path(each))

    def rival(self, names: Sequence[str] | None) -> Equation | None:
        """The model given for comparison. `names` serve it only if it has none of its own."""
        if self.compare is None:
            return None
        equation = read_equation(self.compare, preprocess=self.preprocess, trust=self.trust)
        if names and not equation.schema.named and len(names) == len(equation.schema.columns):
            return replace(equation, schema=equation.schema.renamed(tuple(names)))
        return equation


@dataclass(frozen=True, eq=False)
class Analysis:
    model: Model  # exact, and ready to be saved
    printed: Tree
    equation: Equation | None  # as printed
    original: "Original | None" = None  # the model that a stand-in imitates
    model_file: str | None = None
    table_names: tuple[str, ...] = ()


def is_path(value: object) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(value, str | os.PathLike)


def is_table(source: Any, target: str | None) -> bool:
    if not is_path(source):
        is_pair = isinstance(source, tuple) and len(source) == 2 and hasattr(source[0], "shape")
        return is_pair or hasattr(source, "shape")
    # A file that is neither is taken for what the call implies, so that its error fits.
    path = Path(source)
    if path.suffix.lower() in TABLE_SUFFIXES:
        return not (path.is_file() and is_model_file(path))
    is_model_name = path.suffix.lower() in {".pkl", ".pickle", ".joblib", ".skops", ".json"}
    return target is not None and not is_model_name and not is_model_file(path)


def analyse(inputs: Inputs) -> Analysis:
    if is_table(inputs.source, inputs.target):
        from explainer.tabular import from_table

        return from_table(inputs)
    model = read_model(
        inputs.source,
        preprocess=inputs.preprocess,
        feature_names=inputs.feature_names,
        trust=inputs.trust,
    )
    if isinstance(model, Model) and (inputs.settings != Settings() or inputs.ignore):
        raise UsageError(
            "This tree is already grown, so the options for growing one (such as --max-depth and "
            "--ignore) do not apply. Leave them out, or give a table and --target."
        )
    file_name = Path(inputs.source).name if is_path(inputs.source) else None
    if isinstance(model, Model) and inputs.data is None and inputs.test is None:
        return replace(_alone(model, inputs), model_file=file_name)
    from explainer.tabular import with_rows, with_stand_in

    found = with_stand_in(model, inputs) if isinstance(model, Opaque) else with_rows(model, inputs)
    return replace(found, model_file=file_name)


def _alone(model: Model, inputs: Inputs) -> Analysis:
    tree = model.tree
    if inputs.target and not tree.schema.target:
        tree = replace(tree, schema=replace(tree.schema, target=inputs.target))
    model = with_rival(replace(model, tree=tree), inputs)
    equation, evidence = model.equation, model.evidence or Evidence()
    if equation and not equation.fitted_here:  # our own was saved as printed
        equation = rounded(equation, [])
    if equation and not evidence.effects:
        evidence = replace(evidence, effects=effects(equation, None))
    printed = with_erratic_strays_stated(as_printed(tree, []))
    return Analysis(Model(tree, model.equation, evidence), printed, equation)


def with_rival(model: Model, inputs: Inputs) -> Model:
    """With the equation given by --compare in place of any other, checked against the tree."""
    schema, evidence = model.tree.schema, model.evidence
    equation = inputs.rival(schema.names if schema.named else None) or model.equation
    if equation is None:
        return model
    if not _same_outcomes(equation.schema.classes, schema.classes):
        raise UsageError(
            f"The tree predicts {_outcomes(schema.classes)}, but the equation predicts "
            f"{_outcomes(equation.schema.classes)}. Compare two models of the same outcome."
        )
    if evidence and equation is not model.equation:  # what was saved is about another equation
        data, test = (s and replace(s, equation=None) for s in (evidence.data, evidence.test))
        evidence = replace(evidence, data=data, test=test, effects=())
    theirs = replace(equation.schema, classes=schema.classes, target=schema.target)
    if schema.named and not theirs.named and len(theirs.columns) == len(schema.columns):
        theirs = theirs.renamed(schema.names)
    return Model(model.tree, replace(equation, schema=theirs), evidence)


def _same_outcomes(first: Sequence[object], second: Sequence[object]) -> bool:
    pairs = zip(first, second, strict=False)
    return len(first) == len(second) and all(a == b or str(a) == str(b) for a, b in pairs)


def _outcomes(classes: Sequence[object]) -> str:
    return ", ".join(map(str, classes[:8])) or "a number"
