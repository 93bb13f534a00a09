"""Puts a model together with its transformers and names, and reads it in the best way there is."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from explainer.model.equation import Equation
from explainer.model.evidence import Model
from explainer.model.schema import Label
from explainer.model.tree import Tree
from explainer.read.magnitudes import with_magnitudes
from explainer.read.models.files.records import Name, NeedsCode, Record, Refusal, unfitted
from explainer.read.models.non_tree import NonTreeModel
from explainer.read.models.sklearn.bundles import OUR_TREES, Bundle
from explainer.read.models.sklearn.inputs import Source
from explainer.read.models.sklearn.loose_steps import after_chain, fed_by
from explainer.read.models.sklearn.nodes import TREES
from explainer.read.models.sklearn.recipes import Recipe
from explainer.read.models.sklearn.tracing import FUNCTION
from explainer.read.models.sklearn.trees import import_tree

if TYPE_CHECKING:
    from explainer.read.models.boosters.lightgbm_categories import CategoryLists
    from explainer.read.models.sklearn.checksums import Checksums


WithSchema = TypeVar("WithSchema", Tree, Equation, NonTreeModel)

_INVERSES = {"log": "numpy.exp", "log1p": "numpy.expm1"}


class WrongNames(Refusal):
    """The names that the user gave do not fit the model."""


@dataclass(frozen=True)
class Assembly:
    subject: str  # what a message calls the source
    bundle: Bundle
    recipe: Recipe
    chain: tuple[Record, ...] = ()  # transformers that were saved apart, in the order applied
    names: tuple[str, ...] | None = None  # the user's
    before: Source | None = None  # what was done to a table before any of that
    category_lists: "CategoryLists | None" = None

    def prepared(self, before: Source | None, outcome_curve: str | None) -> "Assembly":
        recipe = self.recipe
        if outcome_curve:
            state = {"inverse_func": Name(_INVERSES[outcome_curve]), "inv_kw_args": None}
            recipe = replace(
                recipe, target_steps=(Record(FUNCTION, state=state), *recipe.target_steps)
            )
        return replace(self, recipe=recipe, before=before)

    @cached_property
    def model(self) -> Model | NonTreeModel:
        try:
            return self._read()
        except NeedsCode:
            if self.recipe.whole.live is None or any(step.live is None for step in self.chain):
                raise
        return self._ask()

    @property
    def can_be_prepared(self) -> bool:
        is_live = isinstance(self.model, NonTreeModel) and self.model.on_frame is not None
        return not is_live and self.recipe.estimator.path not in OUR_TREES

    def checksums(self) -> "Checksums":
        from explainer.read.models.sklearn.checksums import (
            Checksums,
            checksums_of,
            checksums_of_tree,
        )

        model = self.model.tree if isinstance(self.model, Model) else self.model
        if self.can_be_prepared:
            return checksums_of(self.recipe, self.source, model)
        return checksums_of_tree(model) if isinstance(model, Tree) else Checksums()

    def _read(self) -> Model | NonTreeModel:
        estimator = self.recipe.estimator
        if estimator.path in OUR_TREES:
            return self._our_tree()
        if estimator.path not in TREES:
            return self._non_tree()
        tree = with_magnitudes(import_tree(self.recipe, self.source))
        return Model(with_classes(tree, self.bundle.decoded(tree)))

    def _non_tree(self) -> NonTreeModel:
        from explainer.read.models.sklearn.predictors import import_predictor, is_readable

        if not is_readable(self.recipe):
            raise NeedsCode(f"a model of the class {self.recipe.estimator.name}")
        predictor = import_predictor(self.recipe, self.source)
        return with_classes(predictor, self.bundle.decoded(predictor))

    @cached_property
    def source(self) -> Source:
        own = Source.of(self.recipe)
        source = after_chain(self.chain, own)
        if source is None:
            raise Refusal(
                f"has a {self.recipe.estimator.name} that reads {own.width:,} columns, which are "
                f"not those of the {self.chain[-1].name}. Save the model and its steps as one "
                "Pipeline."
            )
        source = self.bundle.named(source, len(self.recipe.classes))
        if self.names is not None:
            self._check_names(source.width, source.names)
            source = replace(source, names=self.names)
        source = self.bundle.encoded(source)
        source = source if self.before is None else fed_by(source, self.before)
        return replace(source, category_lists=self.category_lists)

    def _our_tree(self) -> Model:
        from explainer.model.saved.state import from_state

        estimator = self.recipe.estimator
        if not self.recipe.is_bare or self.chain:
            raise NeedsCode(f"a {estimator.name} inside other steps")
        live = estimator.live
        saved = estimator.get("model") if live is None else getattr(live, "model_", None)
        if saved is None:
            raise unfitted(estimator.name)
        model: Model = from_state(saved, self.subject) if live is None else saved
        tree, equation = model.tree, model.equation
        if equation is not None and equation.schema.names == tree.schema.names:
            equation = self._renamed(equation)
        return replace(model, tree=self._renamed(tree), equation=equation)

    def _ask(self) -> NonTreeModel:
        from explainer.read.models.sklearn.live import ask_live

        steps = [step.live for step in self.chain]
        asked = ask_live(
            self.recipe, _Chained(steps) if steps[1:] else next(iter(steps), None), self.names
        )
        schema = asked.schema
        source = self.bundle.named(Source(len(schema.columns), None, []), len(schema.classes))
        if source.names and not schema.named:
            asked = replace(asked, schema=schema.renamed(source.names))
        asked = self._renamed(asked)
        return with_classes(asked, self.bundle.decoded(asked))

    def _check_names(self, width: int, own: tuple[str, ...] | None) -> None:
        names = self.names or ()
        if len(names) != width:
            raise WrongNames(
                f"reads {width:,} columns, but --feature-names gives {len(names):,}. "
                "Give one name for each column, in order."
            )
        if own and any(a != b and a in own for a, b in zip(names, own, strict=True)):
            raise WrongNames(
                "already names its columns, in another order than --feature-names. "
                "Leave --feature-names out."
            )

    def _renamed(self, model: WithSchema) -> WithSchema:
        if self.names is None:
            return model
        self._check_names(len(model.schema.columns), model.schema.names)
        return replace(model, schema=model.schema.renamed(self.names))


class _Chained:
    """Live transformers as one, which reads what the first of them reads."""

    def __init__(self, steps: list[Any]) -> None:
        self.steps = steps

    def __getattr__(self, name: str) -> Any:
        return getattr(self.steps[0], name)

    def transform(self, rows: Any) -> Any:
        for step in self.steps:
            rows = step.transform(rows)
        return rows


def with_classes(model: WithSchema, classes: tuple[Label, ...]) -> WithSchema:
    changes: dict[str, Any] = {"schema": replace(model.schema, classes=classes)}
    if isinstance(model, NonTreeModel) and model.equation is not None:
        changes["equation"] = with_classes(model.equation, classes)
    return replace(model, **changes)
