"""What a boosted model or a forest holds, whichever library wrote it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from explainer.limits import MAX_CLASSES, MAX_FEATURES, MAX_NODES
from explainer.model.ensemble import CoverKind
from explainer.model.member import Member
from explainer.model.schema import Floats
from explainer.model.scoring import Scale
from explainer.read.models.boosters.lightgbm_categories import CategoryLists
from explainer.read.models.boosters.row_draws import RowDraws


@dataclass(frozen=True, eq=False)
class Trees:
    """The estimator's own part of an `Ensemble`, whose fields these are."""

    members: Sequence[Member]
    base: tuple[float, ...]
    link: Callable[[Floats], Floats]
    scale: Scale
    library: str
    cover_is: CoverKind
    feature_type: type = np.float32  # what it rounds a value to, before comparing it
    sum_type: type = np.float64
    is_average: bool = False
    median_weights: Floats | None = None
    weighted: bool = False
    draws: RowDraws | None = None


@dataclass(frozen=True, eq=False)
class Booster:
    trees: Trees
    width: int
    names: tuple[str, ...] | None
    classes: int  # 0 for a number
    # By feature: the labels that its codes stand for; None where the file does not say.
    categories: Mapping[int, Sequence[Any] | None] = field(default_factory=dict)
    category_lists: CategoryLists | None = None  # LightGBM's, in place of those

    def __post_init__(self) -> None:
        if not (0 < self.width <= MAX_FEATURES and 0 <= self.classes <= MAX_CLASSES):
            raise ValueError("not a number of columns or classes")
        check_members(self.trees, self.width)


def check_members(trees: Trees, width: int) -> None:
    outputs = range(len(trees.base))
    if not trees.members or not np.isfinite(trees.base).all():
        raise ValueError("no trees")
    if max(len(member.left) for member in trees.members) > MAX_NODES:
        raise ValueError("too many nodes")
    if not all(member.is_sound(width) and member.output in outputs for member in trees.members):
        raise ValueError("the nodes do not form a tree")
