"""Puts a model together with its transformer and names, and reads it in the best way there is."""

from dataclasses import dataclass, replace
from typing import TypeVar

from explainer.model.evidence import Model
from explainer.model.linear import Equation
from explainer.model.tree import Tree
from explainer.read.opaque import Opaque, on_encoded_rows
from explainer.read.saved.records import NeedsCode, Record, Refusal, unfitted
from explainer.read.scikit.bundles import OUR_TREES, Bundle
from explainer.read.scikit.equations import import_equation, is_linear
from explainer.read.scikit.forests import import_forest
from explainer.read.scikit.inputs import Source
from explainer.read.scikit.live import ask_live
from explainer.read.scikit.nodes import FORESTS, TREES
from explainer.read.scikit.pairing import CLEAR, evidence, joined, undecided
from explainer.read.scikit.recipes import Recipe
from explainer.read.scikit.trees import import_tree

WithSchema = TypeVar("WithSchema", Tree, Equation, Opaque)


class WrongNames(Refusal):
    """The names that the user gave do not fit the model."""


@dataclass(frozen=True)
class Assembly:
    bundle: Bundle
    given: Record | None  # the transformer that the user named
    names: tuple[str, ...] | None

    def model(self) -> Model | Opaque:
        recipe = self.bundle.main_model()
        try:
            return self._read(recipe)
        except NeedsCode:
            transformer = self.given or self.bundle.transformer()
            if recipe.whole.live is None or (transformer and transformer.live is None):
                raise
        return self._ask(recipe, transformer)

    def equation(self, recipe: Recipe | None = None) -> Equation:
        recipe = recipe or self.bundle.linear_model()
        return self._decoded(import_equation(recipe, self._source(recipe)))

    def _read(self, recipe: Recipe) -> Model | Opaque:
        estimator = recipe.estimator
        if estimator.path in OUR_TREES:
            return self._our_tree(recipe)
        if estimator.path in TREES:
            tree = self._decoded(import_tree(recipe, self._source(recipe)))
            return Model(tree, self._companion(tree))
        if estimator.path in FORESTS:
            forest = self._decoded(import_forest(recipe, self._source(recipe)))
            return replace(forest, equation=self._companion(forest))
        if is_linear(estimator):
            equation = self.equation(recipe)
            predict = on_encoded_rows(equation.schema, equation.predict)
            return Opaque(estimator.name, equation.schema, predict, equation)
        raise NeedsCode(f"the model {estimator.name}")

    def _our_tree(self, recipe: Recipe) -> Model:
        from explainer.model.state import from_state

        estimator = recipe.estimator
        if not recipe.is_bare or self.given or self.bundle.transformer():
            raise NeedsCode(f"a {estimator.name} inside other steps")
        saved = estimator.get("model") if estimator.live is None else estimator.get("model_")
        if saved is None:
            raise unfitted(estimator.name)
        model: Model = from_state(saved) if estimator.live is None else saved
        tree, equation = model.tree, model.equation
        if self.names is None:
            return model
        same_columns = equation is not None and equation.schema.names == tree.schema.names
        return replace(
            model,
            tree=self._renamed(tree),
            equation=self._renamed(equation) if equation and same_columns else equation,
        )

    def _ask(self, recipe: Recipe, transformer: Record | None) -> Opaque:
        if transformer and not self.given:
            if recipe.steps:
                transformer = None
            elif len(self.bundle.models) > 1:
                raise undecided(transformer, recipe)
        opaque = ask_live(recipe, transformer and transformer.live, self.names)
        schema = opaque.schema
        source = self.bundle.named(Source(len(schema.columns), None, []), len(schema.classes))
        if source.names and not schema.named:
            opaque = replace(opaque, schema=schema.renamed(source.names))
        opaque = self._decoded(self._renamed(opaque))
        is_linear_itself = is_linear(recipe.estimator)
        return opaque if is_linear_itself else replace(opaque, equation=self._companion(opaque))

    def _companion(self, main: Tree | Opaque) -> Equation | None:
        """The one readable linear model in the same file that predicts the same outcome."""
        classes = main.schema.classes
        linear = self.bundle.linear_models().values()
        fitting = [recipe for recipe in linear if self.bundle.decoded(recipe.classes) == classes]
        if len(fitting) != 1 or not fitting[0].estimator.is_fitted:
            return None
        try:
            return self.equation(fitting[0])
        except (NeedsCode, WrongNames):
            return None

    def _source(self, recipe: Recipe) -> Source:
        own = Source.of(recipe)
        source = self.bundle.named(self._fed(recipe, own), len(recipe.classes))
        if self.names is not None:
            self._check_names(source.width, source.names)
            source = replace(source, names=self.names)
        return self.bundle.encoded(source)

    def _fed(self, recipe: Recipe, own: Source) -> Source:
        """The model's inputs, through the loose transformer if it was fitted after that."""
        transformer = self.given or self.bundle.transformer()
        if transformer is None or (
            recipe.steps and (not self.given or is_linear(recipe.estimator))
        ):
            return own
        alone = len(self.bundle.models) == 1
        after = joined(transformer, own)
        if after is None:
            if Source.before([transformer]).width == own.width:
                return own  # it reads the columns that the transformer reads, not those it gives
            raise Refusal(
                f"has a {recipe.estimator.name} that reads {own.width:,} columns, which are not "
                f"those of the {transformer.name}. Save the model and its steps as one Pipeline."
            )
        odds = evidence(recipe, own, after)
        if odds <= -CLEAR:
            return replace(own, names=own.names or (after.names if _in_place(after) else None))
        if odds >= CLEAR or ((self.given or alone) and odds > -CLEAR * 0.75):
            return after
        raise undecided(transformer, recipe)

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

    def _decoded(self, model: WithSchema) -> WithSchema:
        classes = self.bundle.decoded(model.schema.classes)
        return replace(model, schema=replace(model.schema, classes=classes))


def _in_place(source: Source) -> bool:
    return [feature.column for feature in source.features] == list(range(source.width))
