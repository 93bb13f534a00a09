"""The ways in which a file can be read: with the transformers that came with it, or without."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from explainer.errors import ExplainerError, UsageError
from explainer.model.equation import Equation
from explainer.model.evidence import Model
from explainer.model.schema import Label, Schema
from explainer.model.tree import Tree
from explainer.read.models.files.records import NeedsCode, Record, Refusal
from explainer.read.models.non_tree import NonTreeModel, schema_of, witness_of
from explainer.read.models.preparation import Preparation
from explainer.read.models.sklearn.assembly import Assembly, WrongNames
from explainer.read.models.sklearn.inputs import Source
from explainer.read.models.sklearn.loose_steps import after_chain, was_fitted_after

if TYPE_CHECKING:
    from explainer.read.models.boosters.lightgbm_categories import CategoryLists
    from explainer.read.models.sklearn.checksums import Checksums


@dataclass(frozen=True, eq=False)
class Reading:
    assembly: Assembly

    @cached_property
    def model(self) -> Model | NonTreeModel:
        with speaking_of(self.assembly.subject):
            return self.assembly.model

    @cached_property
    def checksums(self) -> "Checksums":
        with speaking_of(self.assembly.subject):
            return self.assembly.checksums()

    @property
    def schema(self) -> Schema:
        return schema_of(self.model)

    @property
    def steps(self) -> tuple[str, ...]:
        return tuple(step.name for step in self.assembly.chain)

    def prepared(
        self, preparation: Preparation | None, outcome_curve: str | None = None
    ) -> "Reading":
        if preparation is None and outcome_curve is None:
            return self
        before = None if preparation is None else preparation.source()
        return Reading(self.assembly.prepared(before, outcome_curve))


@dataclass(frozen=True, eq=False)
class OpenedModel:
    readings: tuple[Reading, ...]  # with the transformers first, if there are any
    is_stated: bool  # the user named them
    companion: "OpenedModel | None" = None  # the one linear model that was saved with it
    label_sets: tuple[tuple[Label, ...], ...] = ()  # of label encoders, in the order of their codes
    unfitting: Reading | None = None  # with steps that cannot all have fed it, and so unreadable

    @classmethod
    def of(cls, plain: Assembly, chain: tuple[Record, ...], is_stated: bool) -> "OpenedModel":
        if not chain:
            return cls((Reading(plain),), is_stated)
        chained = Reading(replace(plain, chain=chain))
        try:
            own = Source.of(plain.recipe)
            after = after_chain(chain, own)
            reads_alike = plain.recipe.steps or Source.before(chain[:1]).width == own.width
        except NeedsCode:
            return cls((chained,), is_stated)
        if after is None and reads_alike:  # it reads raw columns, as they do
            return cls((Reading(plain),), is_stated)
        if after is None:  # they may have stood side by side, so rows may prove it without some
            fitting = tuple(step for step in chain if after_chain([step], own))
            return replace(cls.of(plain, fitting[-1:], is_stated), unfitting=chained)
        if plain.names is not None and len(plain.names) != own.width:
            return cls((chained,), is_stated)
        if (
            plain.names is None
            and own.names is None
            and after.in_place
            and after.width == own.width
        ):
            plain = replace(plain, names=after.names)
        return cls((chained, Reading(plain)), is_stated)

    @cached_property
    def proved_alone(self) -> Reading | None:
        """The reading that the file's own numbers leave, if they leave only one."""
        if self.unfitting:
            return self.unfitting  # whose model says why it cannot be read
        if len(self.readings) == 1:
            return self.readings[0]
        chained, plain = self.readings
        equation = plain.model.equation if isinstance(plain.model, NonTreeModel) else None
        if equation and plain.assembly.recipe.steps:
            return plain
        bare: Tree | Equation | None = witness_of(plain.model) or equation
        if bare is None or not chained.assembly.can_be_prepared:
            return None
        is_after = was_fitted_after(bare, chained.assembly.chain, chained.assembly.source)
        return None if is_after is None else chained if is_after else plain

    def without_proof(self) -> Reading:
        """With no rows to tell by, the user's word settles what the file does not."""
        if self.proved_alone is not None:
            return self.proved_alone
        chained = self.readings[0].assembly
        if self.is_stated:
            return self.readings[0]
        raise ExplainerError(
            f"{chained.subject} does not show whether its {chained.recipe.estimator.name} was "
            f"fitted after the {chained.chain[-1].name} that was saved with it. Add --data, the "
            "table that it learned from, or say which in the config: under [preparation], write "
            "saved_steps = true or saved_steps = false."
        )

    def with_saved_steps(self, are_used: bool) -> "OpenedModel":
        readings = self.readings[:1] if are_used else self.readings[-1:]
        return replace(self, readings=readings, unfitting=None)

    def with_category_lists(self, lists: "CategoryLists") -> "OpenedModel":
        assemblies = (replace(each.assembly, category_lists=lists) for each in self.readings)
        return replace(self, readings=tuple(map(Reading, assemblies)))


@contextmanager
def speaking_of(subject: str) -> Iterator[None]:
    try:
        with np.errstate(all="ignore"):
            yield
    except (NeedsCode, ExplainerError):
        raise
    except Refusal as refusal:
        kind = UsageError if isinstance(refusal, WrongNames) else ExplainerError
        raise kind(f"{subject} {refusal}") from None
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise ExplainerError(
            f"{subject} cannot be opened: {str(error.strerror).lower()}. Check the path."
        ) from None
    except Exception as error:  # a damaged file can put any value in any place
        raise ExplainerError(
            f"{subject} is cut short, damaged, or not laid out as scikit-learn 0.20 to 1.10, "
            "XGBoost or LightGBM lays out a model. Save the model again."
        ) from error
