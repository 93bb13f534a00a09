"""Opens a Spark folder as a model that is given its columns as it learned them."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from explainer.model.evidence import Model
from explainer.model.tree import Tree
from explainer.read.magnitudes import with_magnitudes
from explainer.read.models.files.records import Record, Refusal
from explainer.read.models.sklearn.assembly import Assembly
from explainer.read.models.sklearn.bundles import Bundle
from explainer.read.models.sklearn.recipes import Recipe
from explainer.read.models.sklearn.targets import undoing
from explainer.read.models.spark.folders import stages_in
from explainer.read.models.spark.trees import import_tree


@dataclass(frozen=True, kw_only=True)
class SparkAssembly(Assembly):
    tree: Tree

    @cached_property
    def model(self) -> Model:
        tree = self.tree
        if steps := self.recipe.target_steps:  # the rows showed that it learned a logarithm
            origin = replace(tree.origin, statistic="other", adjusted=True)
            predictions = undoing(steps).numbers(tree.predictions)
            tree = replace(tree, origin=origin, predictions=predictions)
        return Model(self._renamed(tree))

    @property
    def can_be_prepared(self) -> bool:
        return False


def spark_assembly(subject: str, folder: Path, names: tuple[str, ...] | None) -> SparkAssembly:
    try:
        tree = with_magnitudes(import_tree(stages_in(folder)))
    except (Refusal, PermissionError):
        raise
    except Exception as error:  # a damaged folder can lack any file, or hold any value
        raise Refusal(
            "is a Spark model that is incomplete or damaged. "
            "Copy its whole folder, or save it again."
        ) from error
    record = Record("pyspark.ml.DecisionTreeModel")
    return SparkAssembly(subject, Bundle(), Recipe(record, record), names=names, tree=tree)
