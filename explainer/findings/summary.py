"""`Findings`: everything that an output may say. It holds no sentence, picture or row."""

from dataclasses import dataclass, replace
from functools import cached_property
from string import ascii_uppercase

import numpy as np

from explainer.findings.groups import Group
from explainer.findings.importance import Driver, driver, driver_of_subject
from explainer.findings.performance import Performance
from explainer.findings.redrawing import redrawn
from explainer.findings.rules.shortest import Rule, shortest_rules
from explainer.findings.segments import (
    Leaves,
    Segment,
    by_level,
    by_verdict,
    common_branch,
    description,
)
from explainer.model.conditions import Condition
from explainer.model.equation import Equation
from explainer.model.evidence import MOST_COLUMNS_SHOWN, Contest, Evidence, Tally
from explainer.model.outline import MOST_GROUPS_WHOLE, Outline, outline
from explainer.model.schema import Floats, Ints, Schema
from explainer.model.small_groups import fewest_shown
from explainer.model.subject import Subject
from explainer.model.tallies import Outcomes, classified, record, stored_sizes, stored_tally
from explainer.model.tree import Tree

MOST_CONDITIONS_ON_A_PAGE = 24
MOST_LEAVES_TRIED_WHOLE = 128
ROUNDING_NOISE = 1e-12
WELL_TESTED, LARGE_SHARE = 25, 0.07  # cases in the test; of all cases


@dataclass(frozen=True, eq=False)
class Findings:
    """Each part is worked out on first use, so that `explain rules` pays only for rules."""

    exact: Tree
    tree: Tree  # the same nodes, with the cuts as printed
    equation: Equation | None  # as printed
    evidence: Evidence
    chosen_focus: int | None = None
    model_file: str | None = None
    most_groups_shown: int = MOST_GROUPS_WHOLE
    known_beforehand: frozenset[str] = frozenset()  # columns that the sender says are no leak

    def for_pages(self) -> "Findings":
        """A segment's test average needs its small groups too. A page never shows one by itself."""
        if self.evidence.whole_test is None:
            return self
        return replace(self, evidence=replace(self.evidence, test=self.evidence.whole_test))

    @property
    def schema(self) -> Schema:
        return self.tree.schema

    @property
    def subject(self) -> Subject | None:
        """The model, where the tree only stands in for it."""
        return self.evidence.subject

    @property
    def is_placeholder(self) -> bool:
        """There were no rows to grow a stand-in on, so the tree says nothing."""
        has_rows = self.evidence.data or self.evidence.test
        return self.subject is not None and len(self.tree) == 1 and not has_rows

    @property
    def is_equation(self) -> bool:
        """The model is itself the equation, and the tree is the second opinion."""
        is_linear = self.subject is not None and self.subject.kind == "linear"
        return is_linear and self.equation is not None and not self.equation.fitted_here

    @property
    def has_many_verdicts(self) -> bool:
        """There are classes, and none of them is the focus."""
        return self.focus is None and not self.schema.is_regression

    @cached_property
    def is_mapped_by_level(self) -> bool:
        """For a number; or where all groups get one verdict, whose colour would hide the focus."""
        tree = self.outline.tree
        if self.focus is None or len(tree) == 1:
            return self.schema.is_regression
        verdicts = set(tree.predictions[tree.leaves].tolist())
        levels = (self.shown_level(self.counted(self.branches[n]), self.focus) for n in tree.leaves)
        return len(verdicts) == 1 and None not in levels

    @cached_property
    def fewest_shown(self) -> int:
        return fewest_shown(self.tree)

    @cached_property
    def rare_classes(self) -> frozenset[int]:
        """Those that too few rows have for a page to name them."""
        records = [each for each in (self.overall, self._record(self._new, slice(None))) if each]
        if not self.schema.classes or self.fewest_shown == 1:
            return frozenset()
        if self.overall is None or 2 * self.overall.cases < self.tree.sizes[0]:
            return frozenset()
        counts = np.sum([each.counts for each in records], axis=0)
        return frozenset(np.flatnonzero(counts < self.fewest_shown).tolist())

    @cached_property
    def importance(self) -> Floats:
        return self.evidence.importance(self.tree)

    @cached_property
    def ranked_columns(self) -> list[int]:
        ranked = self.evidence.ranked_columns(self.tree)
        return [column for column in ranked if self.importance[column] > ROUNDING_NOISE]

    @property
    def never_used(self) -> list[int]:
        if self.subject:
            return list(self.subject.never_used)
        return sorted(set(range(len(self.schema.columns))) - self.tree.asked)

    @property
    def used_columns(self) -> list[int]:
        return sorted(set(range(len(self.schema.columns))).difference(self.never_used))

    @property
    def shuffled(self) -> dict[int, float]:
        return self.subject.shuffled if self.subject else self.evidence.shuffled

    @cached_property
    def past(self) -> Tally | None:
        """Outcomes by leaf in the data when given, else as the model stores them."""
        return self.evidence.data.groups if self.evidence.data else stored_tally(self.exact)

    @property
    def past_is_training(self) -> bool:
        return self.evidence.data is None or self.evidence.data_is_training

    @cached_property
    def sizes(self) -> Ints | None:
        if self.is_placeholder:
            return None
        return self.past.cases if self.past else stored_sizes(self.exact)

    @cached_property
    def overall(self) -> Outcomes | None:
        return self._record(self.past, slice(None))

    @cached_property
    def focus(self) -> int | None:
        """The class that the reader cares about: as chosen, else the rarer of two."""
        if self.chosen_focus is not None or len(self.schema.classes) != 2:
            return self.chosen_focus
        known = self.overall or self._record(self._new, slice(None))
        first, second = known.counts if known else self._unweighted_guess()
        return 0 if first < second else 1

    def _unweighted_guess(self) -> tuple[float, ...]:
        """Balanced weights hide the rarer class, but rows of the other fill more of the leaves."""
        leaves = self.tree.leaves
        return tuple(np.round(self.tree.sizes[leaves] @ self.tree.shares[leaves], 6))

    @cached_property
    def groups(self) -> tuple[Group, ...]:
        """Every leaf of the full tree."""
        paths = enumerate(() if self.is_placeholder else self.tree.paths())
        return tuple(self.leaf_group(position, path) for position, (_, path) in paths)

    def leaf_group(self, position: int, path: tuple[Condition, ...] | None = None) -> Group:
        leaf = int(self.tree.leaves[position])
        conditions = self.tree.path(leaf) if path is None else path
        return self._group(np.array([position]), conditions, self.tree.predictions[leaf])

    @cached_property
    def outline(self) -> Outline:
        return outline(self.tree, self.most_groups_shown)

    @cached_property
    def branches(self) -> tuple[Group, ...]:
        """The cases at each node of the outline."""
        shown = self.outline
        return tuple(
            self._group(members, shown.tree.path(node), shown.tree.predictions[node], source)
            for node, (members, source) in enumerate(zip(shown.members, shown.sources, strict=True))
        )

    def counted(self, group: Group) -> Outcomes | None:
        """A group's real outcomes in the past or, where none are known, in the test."""
        return group.past if self.past else group.new

    def shown_level(self, cell: Outcomes | None, subject: int | None) -> float | None:
        """A rate or an average, where it rests on enough rows for a page."""
        if cell is None or cell.cases < self.fewest_shown or np.isnan(cell.level(subject)):
            return None
        return cell.level(subject)

    @cached_property
    def node_sizes(self) -> Floats:
        """At each node of the outline: real cases where known, else the tree's own weights."""
        if self.counted(self.branches[0]) is None:
            return self.outline.tree.weights
        return np.array([cell.cases if cell else 0.0 for cell in map(self.counted, self.branches)])

    @cached_property
    def node_levels(self) -> Floats:
        """And the real rate or average, else the tree's own."""
        shown = self.outline.tree
        levels = np.array(shown.predictions if self.focus is None else shown.shares[:, self.focus])
        for node, group in enumerate(self.branches):
            if (cell := self.counted(group)) and not np.isnan(cell.level(group.subject)):
                levels[node] = cell.level(group.subject)
        return levels

    @cached_property
    def segments(self) -> tuple[Segment, ...]:
        """From the highest level down or, among many classes, from the commonest verdict."""
        return self._redrawn or self._first_drawn

    @property
    def has_redrawn_segments(self) -> bool:
        return bool(self._redrawn)

    @cached_property
    def _first_drawn(self) -> tuple[Segment, ...]:
        if self.has_many_verdicts:
            return self._lettered(by_verdict(self.outline.tree, self.node_sizes, self.node_levels))
        return self._by_level()

    @cached_property
    def _redrawn(self) -> tuple[Segment, ...]:
        if self.focus is None or not (self.on_new and self.on_new.is_conclusive):
            return ()
        return redrawn(self._first_drawn, self.branches[0], self.focus, self._by_level)

    def _by_level(self, barred: Leaves = ()) -> tuple[Segment, ...]:
        sizes, levels = self.node_sizes, self.node_levels
        limits = self.fewest_shown, self._well_tested, self._row_variance
        parts = by_level(self.outline.tree, sizes, levels, *limits, barred)
        parts.sort(key=lambda p: -np.average(levels[list(p)], weights=sizes[list(p)] + 1e-12))
        return self._lettered(parts)

    def _lettered(self, parts: list[Leaves]) -> tuple[Segment, ...]:
        lettered = dict(zip(ascii_uppercase, parts, strict=False))
        return tuple(self._segment(letter, lettered) for letter in lettered)

    @property
    def _well_tested(self) -> float:
        """The size of a segment from which the test can be expected to say much of it."""
        cases, test = self.node_sizes[0], self.branches[0].new
        return float(cases * min(WELL_TESTED / test.cases, LARGE_SHARE)) if test else 0.0

    @property
    def _row_variance(self) -> float:
        """Of the outcome; 0 where no real rows are counted."""
        everyone = self.counted(self.branches[0])
        if everyone is None:
            return 0.0
        if self.focus is None:
            return float(np.nan_to_num(everyone.deviation)) ** 2
        return everyone.level(self.focus) * (1 - everyone.level(self.focus))

    def _segment(self, letter: str, lettered: dict[str, Leaves]) -> Segment:
        shown, leaves = self.outline.tree, lettered[letter]
        is_rest = self.has_many_verdicts and len(set(shown.predictions[list(leaves)].tolist())) > 1
        if not is_rest and (conditions := description(shown, leaves)) is not None:
            return Segment(letter, leaves, self.together(leaves, conditions))
        node = 0 if self.has_many_verdicts else common_branch(shown, leaves)
        inside = set(range(node, int(shown.ends[node])))
        others = tuple(k for k, part in lettered.items() if k != letter and inside & {*part})
        group = self.together(leaves, shown.path(node))
        if is_rest and (cell := self.counted(group)):
            commonest = int(np.argmax(cell.counts))
            group = replace(group, prediction=float(commonest), subject=commonest)
        return Segment(letter, leaves, group, others, is_rest)

    def together(self, leaves: Leaves, conditions: tuple[Condition, ...] = ()) -> Group:
        shown = self.outline.tree
        members = np.sort(np.concatenate([self.outline.members[leaf] for leaf in leaves]))
        largest = max(leaves, key=lambda leaf: shown.weights[leaf])
        group = self._group(members, conditions, shown.predictions[largest])
        if self.schema.classes:
            return group
        weights = shown.weights[list(leaves)] + 1e-12
        mean = np.average(shown.predictions[list(leaves)], weights=weights)
        return replace(group, prediction=float(mean))

    def _group(
        self, members: Ints, path: tuple[Condition, ...], prediction: float, source: int = -1
    ) -> Group:
        verdict = None if self.schema.is_regression else int(prediction)
        return Group(
            first=int(members[0]) + 1,
            last=int(members[-1]) + 1,
            holds=len(members),
            conditions=path,
            prediction=float(prediction),
            subject=verdict if self.focus is None else self.focus,
            cases=None if self.sizes is None else int(self.sizes[members].sum()),
            past=self._record(self.past, members),
            new=self._record(self._new, members),
            quartiles=self.evidence.quartiles.get(source),
        )

    @property
    def _new(self) -> Tally | None:
        return self.evidence.test.groups if self.evidence.test else None

    def _record(self, cells: Tally | None, which: Ints | slice) -> Outcomes | None:
        return None if cells is None else record(cells, which, self.schema.is_regression)

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        return () if self.is_placeholder else shortest_rules(self.tree)

    @cached_property
    def rules_fit_a_page(self) -> bool:
        if not self.outline.is_folded:
            return True
        is_cramped = self.most_groups_shown < MOST_GROUPS_WHOLE
        if (
            self.schema.is_regression
            or self.tree.sizes.min() < self.fewest_shown
            or is_cramped
            or len(self.tree.leaves) > MOST_LEAVES_TRIED_WHOLE
        ):
            return False
        return sum(len(rule.conditions) for rule in self.rules) <= MOST_CONDITIONS_ON_A_PAGE

    @cached_property
    def page_rules(self) -> tuple[Rule, ...]:
        """The model's own rules where they fit a page, else those of the folded version."""
        return self.rules if self.rules_fit_a_page else shortest_rules(self.outline.tree)

    @cached_property
    def folded_agreement(self) -> float:
        """The share of cases with the full tree's verdict, or the mean gap from its number."""
        shown, full = self.outline, self.tree.predictions[self.tree.leaves]
        short = full.copy()
        for node in shown.tree.leaves:
            short[shown.members[node]] = shown.tree.predictions[node]
        values = np.abs(short - full) if self.schema.is_regression else short == full
        sizes = self.tree.sizes[self.tree.leaves] if self.sizes is None else self.sizes
        return float(np.average(values, weights=sizes))

    @cached_property
    def drivers(self) -> tuple[Driver, ...]:
        columns = self.ranked_columns[:MOST_COLUMNS_SHOWN]
        if model := self.subject:
            classes = len(self.schema.classes)
            return tuple(driver_of_subject(model, c, self.focus, classes) for c in columns)
        return tuple(driver(self.tree, column, self.focus) for column in columns)

    @cached_property
    def on_past(self) -> Performance | None:
        if self.evidence.data:
            return Performance(self.tree, self.evidence.data, is_new=False)
        return self.on_training

    @cached_property
    def on_training(self) -> Performance | None:
        """On the very rows that the tree learned from, where that can be known."""
        if self.evidence.data and self.evidence.data_is_training:
            return Performance(self.tree, self.evidence.data, is_new=False)
        stored = None if self.schema.is_regression else stored_tally(self.exact)
        return Performance(self.tree, classified(self.tree, stored), False) if stored else None

    @cached_property
    def on_new(self) -> Performance | None:
        test = self.evidence.test
        return Performance(self.tree, test, is_new=True) if test else None

    @property
    def on_familiar(self) -> Performance | None:
        """What a test is set against to see whether the tree memorised."""
        return self.on_training or self.on_past

    @property
    def performance(self) -> Performance | None:
        """The best evidence there is."""
        return self.on_new or self.on_past

    @property
    def contest(self) -> Contest | None:
        """The model (as `tree`) against its second opinion, like for like."""
        if (best := self.performance) is None:
            return None
        if not self.is_equation:
            return best.sample.fair_contest or best.sample.equation
        turned = best.sample.original
        return turned and replace(turned, tree=turned.other, other=turned.tree)
