"""Takes the wrappers off a model, keeping whatever each does to its answers."""

import inspect
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from explainer.limits import MAX_CLASSES, MAX_NESTING
from explainer.model.schema import Label
from explainer.model.scoring import Decision, sigmoid
from explainer.read.models.boosters.wrappers import BOOSTERS, classes_of
from explainer.read.models.files.records import Name, NeedsCode, Record, Refusal, path_of, record_of
from explainer.read.models.sklearn.encoders import label_of, labels_of
from explainer.read.models.sklearn.nodes import check_limit, check_one_output
from explainer.read.models.sklearn.tracing import FROZEN, PIPELINES, is_passthrough, too_intricate

_SELECTION = "sklearn.model_selection."
_SEARCHES = {
    _SELECTION + "_search.GridSearchCV",
    _SELECTION + "_search.RandomizedSearchCV",
    _SELECTION + "_search_successive_halving.HalvingGridSearchCV",
    _SELECTION + "_search_successive_halving.HalvingRandomSearchCV",
}
FIXED_THRESHOLD = _SELECTION + "_classification_threshold.FixedThresholdClassifier"
_TUNED = _SELECTION + "_classification_threshold.TunedThresholdClassifierCV"
_TRANSFORMED_TARGET = "sklearn.compose._target.TransformedTargetRegressor"
_SCORES_OF_LABEL_ONE = {
    f"{name}_score"
    for name in ("f1", "fbeta", "precision", "recall", "jaccard", "average_precision")
}


@dataclass(frozen=True, eq=False)
class Recipe:
    """Transformers, then an estimator, then what turns its output into the final answer."""

    whole: Record  # the outermost object
    estimator: Record
    steps: tuple[Any, ...] = ()
    decider: Record | None = None  # the threshold classifier that has the last word
    target_steps: tuple[Any, ...] = ()  # what the outcome went through before the fit

    @classmethod
    def of(cls, model: Any) -> "Recipe":
        recipe = cls(record_of(model), record_of(model))
        for _ in range(MAX_NESTING):
            inner = recipe._unwrapped()
            if inner is None:
                return recipe
            recipe = inner
        raise too_intricate()

    def _unwrapped(self) -> "Recipe | None":
        outer = self.estimator
        if outer.path in PIPELINES:
            *steps, last = (step for _, step in outer["steps"])
            steps = [step for step in steps if not is_passthrough(step)]
            return replace(self, estimator=record_of(last), steps=(*self.steps, *steps))
        if outer.path in _SEARCHES:
            if not outer["refit"]:
                raise Refusal(
                    f"holds a {outer.name} with refit=False, which keeps no model. "
                    "Fit it with refit=True."
                )
            return replace(self, estimator=record_of(outer["best_estimator_"]))
        if outer.path in (FROZEN, FIXED_THRESHOLD, _TUNED):
            decider = self.decider or (None if outer.path == FROZEN else outer)
            inner = outer.get("estimator_", outer["estimator"])
            return replace(self, estimator=record_of(inner), decider=decider)
        if outer.path == _TRANSFORMED_TARGET:
            target_steps = (*self.target_steps, outer["transformer_"])
            return replace(
                self, estimator=record_of(outer["regressor_"]), target_steps=target_steps
            )
        return None

    @property
    def is_bare(self) -> bool:
        return not (self.steps or self.decider or self.target_steps)

    @property
    def classes(self) -> tuple[Label, ...]:
        """Empty for a regressor."""
        check_one_output(self.estimator, self.estimator.get("n_outputs_", 1))
        is_booster = self.estimator.path in BOOSTERS
        classes = classes_of(self.estimator) if is_booster else self.estimator.get("classes_")
        return () if classes is None else checked_classes(classes)

    def threshold(self) -> tuple[float | None, int]:
        """The score at which a class is the verdict, if one was set, and that class's position."""
        if self.decider is None:
            return None, 1
        if len(self.classes) != 2:
            raise ValueError("a threshold needs two classes")
        if self.decider.path == FIXED_THRESHOLD:
            level, label = self.decider["threshold"], self.decider["pos_label"]
        else:
            level, label = self.decider["best_threshold_"], self._tuned_label(self.decider)
        if isinstance(level, str):
            level = 0.0 if self.decides_by_score else 0.5
        return float(level), 1 if label is None else self.classes.index(label_of(label))

    def decision(self) -> Decision:
        """The same, as a chance."""
        level, position = self.threshold()
        if level is not None and self.decides_by_score:
            level = float(sigmoid(np.array(level * self.log_odds_per_score)))
        return Decision(level, position)

    @property
    def log_odds_per_score(self) -> float:
        """What one unit of the estimator's `decision_function` is worth inside a softmax."""
        model, classes = self.estimator, len(self.classes)
        if model.name == "AdaBoostClassifier":
            return 1 / (classes - 1)
        is_multinomial = model.get("multi_class") == "multinomial" and model.version < (1, 8)
        return (
            2.0 if classes == 2 and (is_multinomial or model.get("loss") == "exponential") else 1.0
        )

    @property
    def decides_by_score(self) -> bool:
        return self.decider is not None and self.decider["response_method"] == "decision_function"

    def _tuned_label(self, tuned: Record) -> Any:
        """The label that the threshold was tuned for hides in the scorer, or in its defaults."""
        scorer = record_of(tuned["_curve_scorer"])
        function = scorer["_score_func"]
        if "pos_label" in scorer["_kwargs"]:
            return scorer["_kwargs"]["pos_label"]
        if not isinstance(function, Name | Record):
            parameter = inspect.signature(function).parameters.get("pos_label")
            return None if parameter is None else parameter.default
        module, _, name = path_of(function).rpartition(".")
        if module.startswith("sklearn.metrics."):
            return 1 if name in _SCORES_OF_LABEL_ONE else None
        if self.classes[1] != 1:
            raise NeedsCode(f"a {tuned.name} with a custom score")
        return None


def checked_classes(classes: Any) -> tuple[Label, ...]:
    check_limit(len(classes), MAX_CLASSES, "classes")
    try:
        labels = tuple(labels_of(classes))
    except NeedsCode as kind:
        raise Refusal(f"predicts {kind}. Fit it on one outcome of text or numbers.") from None
    if len(set(labels)) != len(labels) or not labels or None in labels:
        raise ValueError("not a list of classes")
    return labels
