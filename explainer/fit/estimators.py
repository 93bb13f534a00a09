"""Our trees as estimators. They work in scikit-learn's tools, and do not need it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from inspect import signature
from typing import Any, ClassVar, Literal, Never, Self

import numpy as np
from numpy.typing import NDArray

from explainer.errors import ExplainerError, UsageError, suggestion
from explainer.fit.cart.grow import grow
from explainer.fit.settings import Settings
from explainer.fit.weights import ClassWeight, class_weights, sample_weights
from explainer.match.columns import match_rows
from explainer.model.evidence import Model
from explainer.model.own_labels import with_own_labels
from explainer.model.schema import Floats, Ints, Kind, Rows, Schema, in_label_order
from explainer.model.tree import NO_ANSWER, Tree
from explainer.read.tables.cells import Table
from explainer.read.tables.inference import Task, infer_rows
from explainer.read.tables.read_table import read_table
from explainer.read.tables.values import as_codes, as_numbers

OUR_NAMES = {
    "max_leaf_nodes": "max_leaves",
    "min_samples_leaf": "min_leaf",
    "min_samples_split": "min_leaf",
}


class NotFittedError(UsageError, AttributeError):
    """Also an AttributeError, so that `hasattr(tree, "classes_")` is simply false."""


class BadInput(UsageError, ValueError):
    """Also a ValueError, which is what scikit-learn's tools expect of an estimator."""


@contextmanager
def _as_value_errors() -> Iterator[None]:
    try:
        yield
    except NotFittedError:
        raise
    except ExplainerError as error:
        raise BadInput(str(error)) from None


class TreeEstimator:
    """What the classifier and the regressor share."""

    _estimator_type: ClassVar[Literal["classifier", "regressor"]]
    _task: ClassVar[Task]
    _model: Model | None = None

    @_as_value_errors()
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the tree.

        Parameters
        ----------
        X
            A frame, an array or a list of rows: numbers, text, booleans, dates and blanks.
        y
            The outcome of each row.
        sample_weight
            A weight for each row. By default all are 1.
        """
        parameters = self.get_params()
        class_weight = parameters.pop("class_weight", None)
        settings = Settings(**parameters)
        rows, _ = infer_rows(_paired(X, y), target=None, task=self._task)
        assert rows.outcome is not None
        _check_known(rows.outcome)
        rows = _with_sorted_classes(replace(rows, schema=with_own_labels(rows.schema)))
        weights = sample_weights(sample_weight, len(rows))
        if class_weight is not None:
            weights = class_weights(class_weight, rows) * (1.0 if weights is None else weights)
        self._model = Model(grow(rows, settings, weights))
        return self

    @_as_value_errors()
    def apply(self, X: Any) -> Ints:
        """The leaf that each row reaches, as its position among the nodes.

        Parameters
        ----------
        X
            Rows with the columns that it learned from.
        """
        tree, table = self._tree, read_table(X)
        values = match_rows(table, tree.schema, None).values
        leaves = tree.route(X.T if _is_encoded(X, tree.schema) else values)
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
        """The settings, by name.

        Parameters
        ----------
        deep
            Ignored, since a tree holds no other estimator.
        """
        return {name: getattr(self, name) for name in _defaults(type(self))}

    def set_params(self, **parameters: Any) -> Self:
        """Change some settings, for the next fit.

        Parameters
        ----------
        parameters
            Any that the class takes.
        """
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
        from explainer.model.saved.state import FORMAT, to_state

        model = None if self._model is None else to_state(self._model)
        return {"format": FORMAT, "parameters": self.get_params(), "model": model}

    def __setstate__(self, state: dict[str, Any]) -> None:
        from explainer.model.saved.state import from_state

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

    @_as_value_errors()
    def _scored_rows(self, X: Any, y: Any, weight: Any) -> tuple[Floats, Floats, Floats | None]:
        """Each row's prediction, its true outcome in the same code, and its weight."""
        table, schema = _paired(X, y), self._tree.schema
        with table.reading(table.names[-1]) as cells:
            classes = schema.classes
            truth = as_codes(cells, classes, loosely=False) if classes else as_numbers(cells)
        _check_known(truth)
        return self._tree.predictions[self.apply(X)], truth, sample_weights(weight, len(truth))


class TreeClassifier(TreeEstimator):
    """An exact CART tree for classes. With no limits it grows until every leaf is pure.

    Parameters
    ----------
    criterion
        "gini" or "entropy".
    max_depth
        The most questions in a row.
    max_leaves
        The most leaves. The most useful questions are asked first.
    min_leaf
        The fewest rows in a leaf, whatever they weigh.
    multiway
        Whether each category gets its own branch, where the limits leave room.
    class_weight
        "balanced", or a dict of weights by label.
    ccp_alpha
        The impurity that each further leaf must remove to be kept.

    Examples
    --------
    >>> rows = {"plan": ["basic", "basic", "pro", None], "calls": [5, 4, 1, 0]}
    >>> tree = TreeClassifier(max_depth=2).fit(rows, ["left", "left", "stayed", "stayed"])
    >>> tree.predict({"plan": ["basic"], "calls": [6]}).tolist()
    ['left']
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
        """The label of each row.

        Parameters
        ----------
        X
            Rows with the columns that it learned from.
        """
        return self.classes_[self._tree.predictions.astype(np.intp)].take(self.apply(X))

    def predict_proba(self, X: Any) -> Floats:
        """Each row's chance of each of `classes_`.

        Parameters
        ----------
        X
            Rows with the columns that it learned from.
        """
        return self._tree.shares.take(self.apply(X), axis=0)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of right verdicts.

        Parameters
        ----------
        X
            Rows with the columns that it learned from.
        y
            The true labels.
        sample_weight
            A weight for each row. By default all are 1.
        """
        verdicts, truth, weights = self._scored_rows(X, y, sample_weight)
        return float(np.average(verdicts == truth, weights=weights))


class TreeRegressor(TreeEstimator):
    """An exact CART tree for a number. With no limits it grows until no leaf can be split.

    Parameters
    ----------
    criterion
        Only "squared_error".
    max_depth
        The most questions in a row.
    max_leaves
        The most leaves. The most useful questions are asked first.
    min_leaf
        The fewest rows in a leaf, whatever they weigh.
    multiway
        Whether each category gets its own branch, where the limits leave room.
    ccp_alpha
        The impurity that each further leaf must remove to be kept.

    Examples
    --------
    >>> tree = TreeRegressor(max_leaves=2).fit([[1], [2], [8], [9]], [10, 12, 30, 34])
    >>> tree.predict([[0], [10]]).tolist()
    [11.0, 32.0]
    """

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
        """The number for each row.

        Parameters
        ----------
        X
            Rows with the columns that it learned from.
        """
        return self._tree.predictions[self.apply(X)]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R²: 1 is perfect, and 0 is no better than the average.

        Parameters
        ----------
        X
            Rows with the columns that it learned from.
        y
            The true numbers.
        sample_weight
            A weight for each row. By default all are 1.
        """
        predicted, truth, weights = self._scored_rows(X, y, sample_weight)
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


def _is_encoded(X: Any, schema: Schema) -> bool:
    """Whether X is an array that already holds just the numbers that the tree asks about."""
    if type(X) is not np.ndarray or X.dtype != np.float64 or not X.flags.c_contiguous:
        return False
    are_numbers = all(column.kind is Kind.NUMBER for column in schema.columns)
    return are_numbers and X.shape[1:] == (len(schema.columns),)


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
    ordered = tuple(in_label_order(classes))
    if ordered == classes or rows.outcome is None:
        return rows
    places = np.array([ordered.index(label) for label in classes], dtype=np.float64)
    schema = replace(rows.schema, classes=ordered)
    return Rows(schema, rows.values, places[rows.outcome.astype(np.intp)])
