"""Opens a model, from a file or live, and says in one message what stands in the way."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from explainer.errors import ExplainerError, UsageError
from explainer.model.evidence import Model
from explainer.read.models.files.containers import holds_model, open_inert, open_trusted
from explainer.read.models.files.records import NeedsCode, Record, Refusal, unfitted
from explainer.read.models.non_tree import NonTreeModel
from explainer.read.models.readings import OpenedModel, Reading, speaking_of
from explainer.read.models.sklearn.assembly import Assembly
from explainer.read.models.sklearn.bundles import Bundle
from explainer.read.models.sklearn.encoders import labels_of
from explainer.read.models.sklearn.inputs import Source
from explainer.read.models.sklearn.recipes import Recipe
from explainer.read.models.sklearn.tracing import PER_COLUMN
from explainer.read.models.spark.folders import is_spark_folder

_WITHOUT_RULES = (
    "which Explainer cannot read as rules. Add --trust and --data to explain it through a "
    "stand-in tree; --trust runs the code in the file, so use it only if you know who made it."
)
_WITHOUT_EQUATION = (
    "which Explainer cannot write as an equation in the original columns. "
    "Leave --compare out to have one fitted from --data."
)


def is_model_file(path: str | PathLike[str]) -> bool:
    """By content: a pickle, a joblib or skops file, a booster's or Spark's own, or our JSON."""
    with speaking_of(Path(path).name):
        return is_spark_folder(Path(path)) or holds_model(Path(path))


def read_model(source: Any, **options: Any) -> Model | NonTreeModel:
    """As the file alone shows it. The options are those of `open_model`."""
    return open_model(source, **options).without_proof().model


def open_model(
    source: Any,
    *,
    preprocess: Any = None,
    feature_names: Sequence[str] | None = None,
    trust: bool = False,
    is_equation: bool = False,
) -> OpenedModel:
    """`source` is a path or a live object, and `preprocess` one of either or a list of them.

    Even with `trust`, a file's code is run only if the file cannot be read without it.
    """
    names, subject = _checked_names(feature_names), _subject(source, "The model")
    if _is_spark(source):
        return _open_spark(source, subject, names, bool(as_steps(preprocess)) or is_equation)

    def attempt(open_file: Callable[[Path], Any]) -> OpenedModel:
        given = [_step(each, open_file) for each in as_steps(preprocess)]
        with speaking_of(subject):
            bundle = Bundle.of(_held(source, open_file))
            return _opened(subject, bundle, given, names, is_equation)

    try:
        try:
            return attempt(open_inert)
        except NeedsCode:
            if not trust:
                raise
        except ExplainerError:
            if trust:
                with suppress(ExplainerError, NeedsCode):  # else the first message stands
                    return attempt(open_trusted)
            raise
        return attempt(open_trusted)
    except NeedsCode as part:
        advice = _WITHOUT_EQUATION if is_equation else _WITHOUT_RULES
        raise ExplainerError(f"{subject} uses {part}, {advice}") from None


def as_steps(preprocess: Any) -> list[Any]:
    if preprocess is None:
        return []
    return list(preprocess) if isinstance(preprocess, list | tuple) else [preprocess]


def _is_spark(source: Any) -> bool:
    if isinstance(source, str | PathLike):
        with speaking_of(Path(source).name):
            return is_spark_folder(Path(source))
    return type(source).__module__.startswith("pyspark.ml.")


def _open_spark(
    source: Any, subject: str, names: tuple[str, ...] | None, is_misused: bool
) -> OpenedModel:
    from explainer.read.models.spark.opening import spark_assembly

    with speaking_of(subject):
        if not isinstance(source, str | PathLike):
            raise Refusal("is live in Spark. Call model.save(folder), and give that folder.")
        if is_misused:
            raise Refusal(
                "is a Spark tree, which is no equation and takes only the stages in its own "
                "folder. Give it as the source, without --preprocess."
            )
        return OpenedModel.of(spark_assembly(subject, Path(source), names), (), is_stated=False)


def _opened(
    subject: str,
    bundle: Bundle,
    given: list[Bundle],
    names: tuple[str, ...] | None,
    is_equation: bool,
) -> OpenedModel:
    stated = tuple(step for each in given for step in each.loose_transformers())
    for each in given:
        bundle.label_encoders |= each.label_encoders

    def opened(recipe: Recipe, names: tuple[str, ...] | None) -> OpenedModel:
        chain = stated or (() if recipe.steps else bundle.loose_transformers())
        return OpenedModel.of(Assembly(subject, bundle, recipe, (), names), chain, bool(stated))

    main = opened(bundle.linear_model() if is_equation else bundle.main_model(), names)
    model = main.readings[0].model
    if is_equation and model.equation is None:
        raise NeedsCode("steps of its own")
    label_sets = tuple(
        tuple(labels_of(each["classes_"])) for each in bundle.label_encoders.values()
    )
    companion = None
    with suppress(NeedsCode):
        if linear := _companion(bundle, main.readings[0]):
            own = Source.of(linear)
            # The user's names are the main model's, and serve another only if it has none.
            companion = opened(
                linear, names if not own.names and own.width == len(names or ()) else None
            )
            companion = companion if companion.readings[0].model.equation else None
    return replace(main, companion=companion, label_sets=label_sets)


def _companion(bundle: Bundle, main: Reading) -> Recipe | None:
    """The one linear model in the same file that predicts the same outcome."""
    own = main.assembly.recipe
    fitting = [
        recipe
        for recipe in bundle.linear_models().values()
        if recipe.estimator is not own.estimator
        and recipe.estimator.is_fitted
        and recipe.classes in (own.classes, main.schema.classes)
    ]
    return fitting[0] if len(fitting) == 1 else None


def _checked_names(feature_names: Sequence[str] | None) -> tuple[str, ...] | None:
    if feature_names is None:
        return None
    listed = feature_names.split(",") if isinstance(feature_names, str) else feature_names
    names = tuple(str(name) for name in listed)
    if len(set(names)) != len(names) or "" in names:
        raise UsageError("--feature-names has an empty or repeated name. Give each column its own.")
    return names


def _held(source: Any, open_file: Callable[[Path], Any]) -> Any:
    return open_file(Path(source)) if isinstance(source, str | PathLike) else source


def _step(source: Any, open_file: Callable[[Path], Any]) -> Bundle:
    with speaking_of(_subject(source, "The preprocessing")):
        bundle = Bundle.of(_held(source, open_file))
        if not bundle.loose_transformers() and not bundle.label_encoders:
            raise Refusal(
                f"holds {bundle.description}, not a scaler or other transformer. "
                "Give --preprocess the fitted step that came before the model."
            )
        for step in (*bundle.loose_transformers(), *bundle.label_encoders.values()):
            _check_fitted(step)
    if "" in bundle.label_encoders:  # alone in its file, it goes by the file's name
        key = Path(source).stem if isinstance(source, str | PathLike) else f"item {id(source)}"
        bundle.label_encoders = {key: bundle.label_encoders[""]}
    return bundle


def _check_fitted(step: Record) -> None:
    """Early, so that the message names the step's own file."""
    if (step.path in PER_COLUMN or step.name == "LabelEncoder") and not step.is_fitted:
        raise unfitted(step.name)
    if step.name in ("Pipeline", "ColumnTransformer"):
        Source.before([step])


def _subject(source: Any, otherwise: str) -> str:
    return Path(source).name if isinstance(source, str | PathLike) else otherwise
