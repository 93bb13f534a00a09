"""Our trees as estimators. They work in scikit-learn's tools, and do not need it."""

from dataclasses import replace
from inspect import signature
from typing import Any, ClassVar, Literal, Never, Self

import numpy as np
from numpy.typing import NDArray

from explainer.errors import ExplainerError, UsageError, suggestion
from explainer.fit.cart import grow
from explainer.fit.settings import Settings
from explainer.fit.weights import ClassWeight, class_weights, sample_weights
from explainer.model.evidence import Model
from explainer.model.schema import Floats, Ints, Rows
from explainer.model.state import FORMAT, from_state, to_state
from explainer.model.tree import NO_ANSWER, Tree
from explainer.read.inference import Task, infer_rows
from explainer.read.matching import match_rows
from explainer.read.tables import Table, read_table
from explainer.read.values import as_codes, as_numbers

OUR_NAMES = {
    "max_leaf_nodes": "max_leaves",
    "min_samples_leaf": "min_leaf",
    "min_samples_split": "min_leaf",
}


class NotFittedError(UsageError, AttributeError):
    """Also an AttributeError, so that `hasattr(tree, "classes_")` is simply false."""


class TreeEstimator:
    """What the classifier and the regressor share."""

    _estimator_type: ClassVar[Literal["classifier", "regressor"]]
    _task: ClassVar[Task]
    _model: Model | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        parameters = self.get_params()
        class_weight = parameters.pop("class_weight", None)
        settings = Settings(**parameters)
        rows, _ = infer_rows(_paired(X, y), target=None, task=self._task)
        assert rows.outcome is not None
        _check_known(rows.outcome)
        rows = _with_sorted_classes(rows)
        weights = sample_weights(sample_weight, len(rows))
        if class_weight is not None:
            weights = class_weights(class_weight, rows) * (1.0 if weights is None else weights)
        self._model = Model(grow(rows, settings, weights))
        return self

    def apply(self, X: Any) -> Ints:
        """The leaf that each row reaches, as its position among the nodes."""
        tree, table = self._tree, read_table(X)
        leaves = tree.route(match_rows(table, tree.schema, None).values)
        if len(refused := np.flatnonzero(leaves == NO_ANSWER)):
            raise ExplainerError(
                f"The tree has no answer for {table.place(int(refused[0]))} of {table.name}. "
                "Fill its blanks, and use only categories that the tree knows."
            )
        return leaves

    @property
    def model_(self) -> Model:
        if self._model is None:
            raise NotFittedError(f"This {type(self).__name__} is not fitted. Call fit(X, y) first.")
        return self._model

    @property
    def _tree(self) -> Tree:
        return self.model_.tree

    @property
    def feature_importances_(self) -> Floats:
        return self._tree.importance.copy()

    @property
    def n_features_in_(self) -> int:
        return len(self._tree.schema.columns)

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        if not self._tree.schema.named:
            raise AttributeError("The tree was fitted on columns without names.")
        return np.array(self._tree.schema.names, dtype=object)

    def get_n_leaves(self) -> int:
        return len(self._tree.leaves)

    def get_depth(self) -> int:
        depths = [0]
        for parent in self._tree.parents[1:].tolist():
            depths.append(depths[parent] + 1)
        return max(depths)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _defaults(type(self))}

    def set_params(self, **parameters: Any) -> Self:
        known = _defaults(type(self))
        for name in parameters:
            if name not in known:
                advice = suggestion(OUR_NAMES.get(name, name), known)
                if name == "random_state":
                    advice = "Leave it out: the same rows always give the same tree."
                raise UsageError(f'{type(self).__name__} has no setting "{name}". {advice}')
        vars(self).update(parameters)
        return self

    def __repr__(self) -> str:
        shown = {name: repr(value) for name, value in self.get_params().items()}
        defaults = _defaults(type(self))
        changed = [f"{name}={text}" for name, text in shown.items() if text != repr(defaults[name])]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __getstate__(self) -> dict[str, Any]:
        model = None if self._model is None else to_state(self._model)
        return {"format": FORMAT, "parameters": self.get_params(), "model": model}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["model"] is not None:
            self._model = from_state(state["model"], "The pickle")
        self.set_params(**_defaults(type(self)) | state["parameters"])

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None

    def __sklearn_tags__(self) -> Any:
        """Only scikit-learn calls this, so it is there to be imported."""
        from sklearn.utils import ClassifierTags, InputTags, RegressorTags, Tags, TargetTags

        is_classifier = self._estimator_type == "classifier"
        return Tags(
            estimator_type=self._estimator_type,
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags() if is_classifier else None,
            regressor_tags=None if is_classifier else RegressorTags(),
            input_tags=InputTags(allow_nan=True, categorical=True, string=True, sparse=True),
        )

    def _marking(self, X: Any, y: Any, weight: Any) -> tuple[Floats, Floats, Floats | None]:
        """Each row's prediction, its true outcome in the same code, and its weight."""
        table, schema = _paired(X, y), self._tree.schema
        with table.reading(table.names[-1]) as cells:
            classes = schema.classes
            truth = as_codes(cells, classes, loosely=False) if classes else as_numbers(cells)
        _check_known(truth)
        return self._tree.predictions[self.apply(X)], truth, sample_weights(weight, len(truth))


class TreeClassifier(TreeEstimator):
    """An exact CART tree for classes. With no limits it grows until every leaf is pure.

    `X` may hold numbers, text, booleans, dates and blanks. `criterion` is "gini" or "entropy".
    `max_leaves` takes the most useful splits first. `min_leaf` counts rows. `multiway` gives each
    category its own branch. `class_weight` is "balanced" or a weight by label. `ccp_alpha` is the
    impurity that each further leaf must remove.
    """

    _estimator_type, _task = "classifier", "classification"

    def __init__(
        self,
        *,
        criterion: str = "gini",
        max_depth: int | None = None,
        max_leaves: int | None = None,
        min_leaf: int = 1,
        multiway: bool = False,
        class_weight: ClassWeight | None = None,
        ccp_alpha: float = 0.0,
        **unknown: Never,
    ) -> None:
        self.criterion, self.max_depth, self.max_leaves = criterion, max_depth, max_leaves
        self.min_leaf, self.multiway, self.ccp_alpha = min_leaf, multiway, ccp_alpha
        self.class_weight = class_weight
        self.set_params(**unknown)

    @property
    def classes_(self) -> NDArray[Any]:
        classes = self._tree.schema.classes
        is_numeric = {type(label) for label in classes} in ({bool}, {int}, {float})
        return np.array(classes, dtype=None if is_numeric else object)

    def predict(self, X: Any) -> NDArray[Any]:
        return self.classes_[self._tree.predictions[self.apply(X)].astype(np.intp)]

    def predict_proba(self, X: Any) -> Floats:
        return self._tree.shares[self.apply(X)]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of right verdicts."""
        verdicts, truth, weights = self._marking(X, y, sample_weight)
        return float(np.average(verdicts == truth, weights=weights))


class TreeRegressor(TreeEstimator):
    """An exact CART tree for a number, by squared error. The settings are `TreeClassifier`'s."""

    _estimator_type, _task = "regressor", "regression"

    def __init__(
        self,
        *,
        criterion: str = "squared_error",
        max_depth: int | None = None,
        max_leaves: int | None = None,
        min_leaf: int = 1,
        multiway: bool = False,
        ccp_alpha: float = 0.0,
        **unknown: Never,
    ) -> None:
        self.criterion, self.max_depth, self.max_leaves = criterion, max_depth, max_leaves
        self.min_leaf, self.multiway, self.ccp_alpha = min_leaf, multiway, ccp_alpha
        self.set_params(**unknown)

    def predict(self, X: Any) -> Floats:
        return self._tree.predictions[self.apply(X)]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R²: 1 is perfect, and 0 is no better than the average."""
        predicted, truth, weights = self._marking(X, y, sample_weight)
        error = np.average((truth - predicted) ** 2, weights=weights)
        spread = np.average((truth - np.average(truth, weights=weights)) ** 2, weights=weights)
        return float(1 - error / spread if spread else error == 0)


def estimator_of(model: Model) -> TreeClassifier | TreeRegressor:
    estimator = TreeRegressor() if model.tree.schema.is_regression else TreeClassifier()
    estimator.criterion = model.tree.origin.criterion
    estimator._model = model
    return estimator


def _defaults(kind: type) -> dict[str, Any]:
    parameters = signature(kind).parameters.values()
    return {p.name: p.default for p in parameters if p.kind is not p.VAR_KEYWORD}


def _paired(X: Any, y: Any) -> Table:
    return read_table((read_table(X), y))


def _check_known(outcome: Floats) -> None:
    if len(blanks := np.flatnonzero(np.isnan(outcome))):
        raise ExplainerError(
            f"y is blank in row {blanks[0] + 1:,}. Leave out the rows that have no outcome."
        )


def _with_sorted_classes(rows: Rows) -> Rows:
    """An ordered categorical has its own order, but scikit-learn's scorers assume sorting."""
    classes = rows.schema.classes
    ordered = tuple(sorted(classes, key=lambda label: (isinstance(label, str), label)))
    if ordered == classes or rows.outcome is None:
        return rows
    places = np.array([ordered.index(label) for label in classes], dtype=np.float64)
    schema = replace(rows.schema, classes=ordered)
    return Rows(schema, rows.values, places[rows.outcome.astype(np.intp)])
