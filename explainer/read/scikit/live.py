"""Any live model, explained through its own `predict`."""

import re
from typing import TYPE_CHECKING, Any

import numpy as np

from explainer.errors import ExplainerError
from explainer.model.schema import Column, Floats, Label, Schema, placeholder_names
from explainer.read.opaque import Opaque
from explainer.read.saved.files import first_line
from explainer.read.saved.records import Refusal, unfitted
from explainer.read.scikit.nodes import check_one_output
from explainer.read.scikit.recipes import Recipe, checked_classes

if TYPE_CHECKING:
    from explainer.read.tables import Table

_BOOSTERS = ("xgboost.", "lightgbm.")


def ask_live(recipe: Recipe, transformer: Any, names: tuple[str, ...] | None) -> Opaque:
    """`names` gives the number of columns of a model that does not know it."""
    model, name = recipe.whole.live, recipe.estimator.name
    _check_predicts(recipe)
    chain = [*([] if transformer is None else [transformer]), model]
    width, own_names = _inputs(chain[0])
    if width is None and hasattr(model, "fit") and not recipe.estimator.is_fitted:
        raise unfitted(name)
    if not (width := width or len(names or ())):
        raise Refusal(f"holds a {name} that does not say what it reads. Give --feature-names.")
    labels = getattr(model, "classes_", None)
    classes = () if labels is None else checked_classes(labels)
    columns = tuple(Column(column) for column in own_names or placeholder_names(width))
    wants_categories = len(chain) == 1 and not recipe.steps and _takes_categories(recipe)

    def predict(table: "Table", columns: tuple[str, ...]) -> Floats:
        from explainer.read.matching import typed_frame

        frame = typed_frame(table, columns)
        if wants_categories:
            text = frame.select_dtypes(exclude=["number", "bool", "datetime"]).columns
            frame = frame.astype(dict.fromkeys(text, "category"))
        try:
            return _ask_leniently(chain, frame, own_names, classes)
        except Exception as error:  # the model's own code can raise anything
            raise ExplainerError(
                f"The {name} could not predict from {table.name} ({first_line(error)}). "
                "Give rows with the columns and types that it was fitted on."
            ) from error

    return Opaque(name, Schema(columns, classes, named=own_names is not None), predict)


def _takes_categories(recipe: Recipe) -> bool:
    estimator = recipe.estimator
    return estimator.path.startswith(_BOOSTERS) or estimator.get("is_categorical_") is not None


def _check_predicts(recipe: Recipe) -> None:
    estimator = recipe.estimator
    unsupervised = {"ClusterMixin", "OutlierMixin", "DensityMixin"}
    bases = {base.__name__ for base in type(estimator.live).__mro__}
    if not hasattr(recipe.whole.live, "predict") or bases & unsupervised or "Booster" in bases:
        raise Refusal(
            f"holds a {estimator.name}, which is not a classifier or regressor with "
            "scikit-learn's interface. Give a fitted model that is."
        )
    if bases & {"_MultiOutputEstimator", "_BaseChain"}:
        check_one_output(estimator, len(estimator["estimators_"]))
    if bases & {"BaseDecisionTree", "BaseForest"} and estimator.is_fitted:
        check_one_output(estimator, estimator["n_outputs_"])


def _inputs(first: Any) -> tuple[int | None, tuple[str, ...] | None]:
    width, names = getattr(first, "n_features_in_", None), getattr(first, "feature_names_in_", None)
    if names is None or all(re.fullmatch(r"Column_\d+", str(name)) for name in names):
        return width, None  # LightGBM makes up such names for an array
    return len(names), tuple(map(str, names))


def _ask_leniently(
    chain: list[Any], frame: Any, names: tuple[str, ...] | None, classes: tuple[Label, ...]
) -> Floats:
    """A model that refuses blanks still answers for the complete rows."""
    try:
        return _ask(chain, frame, names, classes)
    except ValueError:
        complete = frame.notna().all(axis=1).to_numpy()
        if complete.all() or not complete.any():
            raise
    answers = np.full(len(frame), np.nan)
    answers[complete] = _ask(chain, frame[complete], names, classes)
    return answers


def _ask(
    chain: list[Any], frame: Any, names: tuple[str, ...] | None, classes: tuple[Label, ...]
) -> Floats:
    *transformers, model = chain
    rows = frame.set_axis(list(names), axis=1) if names else frame.to_numpy()
    for transformer in transformers:
        rows = transformer.transform(rows)
    answers = np.asarray(model.predict(rows))
    if answers.size != len(frame):
        raise ValueError("it is multi-output: it gives several answers for each row")
    if not classes:
        return np.asarray(answers, dtype=float).ravel()
    position = {label: float(index) for index, label in enumerate(classes)}
    return np.array([position[label] for label in answers.ravel().tolist()])
