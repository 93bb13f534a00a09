"""A preparation as the list of steps that the terminal and the appendix tell."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import isnan
from typing import TYPE_CHECKING

import numpy as np

from explainer.match.outcomes import OutcomeCoding
from explainer.match.stated import Known, as_config, codes_of
from explainer.model.match_record import Certainty, PreparationRecord, PreparationStep
from explainer.model.schema import Schema
from explainer.read.models.preparation import Preparation, Recoding
from explainer.read.models.readings import OpenedModel, Reading

if TYPE_CHECKING:
    from explainer.match.recovery.results import Recovered
    from explainer.match.roles import Samples
    from explainer.match.supplied import Supplied


@dataclass(frozen=True, eq=False)
class Account:
    """What matching settled."""

    opened: OpenedModel
    reading: Reading
    certainty: Certainty
    preparation: Preparation | None = None
    outcome: OutcomeCoding = field(default_factory=OutcomeCoding)
    found: "Recovered | None" = None

    @property
    def known(self) -> Known:
        found = self.found
        if found is None:
            codes = codes_of(self.preparation.inputs) if self.preparation else {}
            return Known(codes, outcome=self.outcome if self.outcome.labels else None)
        codes = codes_of([found.recodings[index] for index in found.shown])
        return Known(codes, seed=found.split.seed if found.split else None, outcome=self.outcome)


def with_record(samples: "Samples", account: Account, shown: Schema, is_stated: bool) -> "Samples":
    """`shown` is the report's schema. `is_stated` says that the config lists the inputs."""
    reading, found, preparation = account.reading, account.found, account.preparation
    steps = [
        *_saved_steps(account),
        *outcome_steps(account.outcome, reading.schema, shown.target or ""),
    ]
    if preparation and (found is None or is_stated):
        steps += column_steps(preparation.inputs, range(len(preparation.inputs)))
    if found is not None:
        steps += column_steps(found.recodings, found.shown)
        steps += _row_steps(found, samples.training_counts is not None)
    if not steps:
        return samples
    has_choice = len(account.opened.readings) > 1 or account.opened.unfitting
    saved_steps = bool(reading.steps) if has_choice else None
    made = PreparationRecord(
        account.certainty,
        tuple(steps),
        *_sizes(samples),
        tuple(zip(reading.schema.classes, shown.classes, strict=True)),
        as_config(preparation, account.outcome, saved_steps),
    )
    return replace(samples, evidence=replace(samples.evidence, preparation=made))


def led_by(steps: Sequence[PreparationStep], samples: "Samples") -> "Samples":
    certainty: Certainty = "proved" if samples.evidence.data_is_training else "unverified"
    nothing = as_config(None, OutcomeCoding(), None)
    own = samples.evidence.preparation or PreparationRecord(
        certainty, (), *_sizes(samples), as_config=nothing
    )
    filled = {name for step in steps if step.kind.startswith("filled") for name in step.columns}
    later = (_without_unknown_fills(step, filled) for step in own.steps)
    made = replace(own, steps=(*steps, *filter(None, later)))
    return replace(samples, evidence=replace(samples.evidence, preparation=made))


def _without_unknown_fills(step: PreparationStep, filled: set[str]) -> PreparationStep | None:
    """A fill from other rows is known, though a new row's blank is refused all the same."""
    if step.kind != "fill_unknown":
        return step
    columns = tuple(name for name in step.columns if name not in filled)
    return replace(step, columns=columns) if columns else None


def without_test_by_counts(record: PreparationRecord) -> PreparationRecord:
    """For where another test has taken its place."""
    by_counts, unknown = PreparationStep("split_by_counts"), PreparationStep("split_unknown")
    if by_counts not in record.steps:
        return record
    steps = tuple(unknown if step == by_counts else step for step in record.steps)
    return replace(record, steps=steps, training_rows=None, test_rows=None)


def _sizes(samples: "Samples") -> tuple[int | None, int | None]:
    """Of the training rows and the test, where they are known."""
    data, test = samples.data, samples.test
    if data and samples.training_counts:
        stored = int(samples.training_counts.tree.sizes[0])
        return stored, _with_outcomes(data) - stored
    is_training = samples.evidence.data_is_training
    training = _with_outcomes(data) if data and is_training else None
    return training, _with_outcomes(test) if test else None


def _with_outcomes(supplied: "Supplied") -> int:
    assert supplied.rows.outcome is not None
    return int(np.count_nonzero(~np.isnan(supplied.rows.outcome)))


def _saved_steps(account: Account) -> Iterator[PreparationStep]:
    if account.reading.steps:
        yield PreparationStep("saved_steps", values=account.reading.steps)
    elif unused := account.opened.readings[0].steps:
        yield PreparationStep("saved_steps_unused", values=unused)
    if unfitting := account.opened.unfitting:
        tried = account.opened.readings[0].steps
        others = tuple(name for name in unfitting.steps if name not in tried)
        yield PreparationStep("saved_steps_unfitting", values=others or unfitting.steps[:1])


def outcome_steps(coding: OutcomeCoding, schema: Schema, target: str) -> Iterator[PreparationStep]:
    if coding.curve:
        yield PreparationStep("outcome_log", (target,))
    elif coding.scale:
        yield PreparationStep("outcome_scaled", (target,))
    elif coding.labels:
        names = coding.names(schema, target) or coding.labels
        pairs = zip(names, schema.classes or coding.positions, strict=True)
        yield PreparationStep("outcome", (target,), tuple(f"{name} → {own}" for name, own in pairs))


def column_steps(
    recodings: Sequence[Recoding | None], shown: Collection[int]
) -> Iterator[PreparationStep]:
    """Only for the inputs of which something is known."""
    columns: dict[str, dict[str, None]] = defaultdict(dict)
    for index, each in enumerate(recodings):
        if each is None or index not in shown:
            continue
        if each.form not in ("number", "label"):
            columns[each.form.removesuffix("1p")][each.column] = None
        if not isnan(each.blank) or (each.form == "label" and "" in each.labels):
            columns["filled"][each.column] = None
        if each.form == "label" and any(label != "" for label in each.labels[1:]):
            columns["relabelled"][each.column] = None
        if each.refuses_blank:
            columns["fill_unknown"][each.column] = None
        if each.is_scaled or each.scaler:
            scaler = each.scaler.replace("_by_hand", "").replace(" ", "_")
            columns[f"scaled_{scaler}" if scaler else "scaled"][each.column] = None
    for kind in sorted(
        columns, key=lambda kind: (kind.startswith("scaled"), kind != "nonzero", kind)
    ):
        yield PreparationStep(kind, tuple(columns[kind]))


def _row_steps(found: "Recovered", is_tested_by_counts: bool) -> Iterator[PreparationStep]:
    if found.has_rival_rows:
        yield PreparationStep("split_unknown")
        return
    if found.row_set.blanks_dropped:
        yield PreparationStep("blanks_dropped", count=found.row_set.blanks_dropped)
    if found.row_set.copies_dropped:
        yield PreparationStep("copies_dropped", count=found.row_set.copies_dropped)
    if found.row_set.outliers_dropped:
        yield PreparationStep("outliers_dropped", count=found.row_set.outliers_dropped)
    if found.row_set.others_dropped:
        yield PreparationStep("others_dropped", count=found.row_set.others_dropped)
    if found.row_set.shuffle_seed is not None and found.split is not None:
        yield PreparationStep("shuffled", values=(found.row_set.shuffle_seed,))
    if found.resampling:
        yield PreparationStep(found.resampling.kind)
    if found.resampling and found.resampling.kind == "oversampled_first":
        return
    if found.split is None or found.training is None:
        yield PreparationStep("split_by_counts" if is_tested_by_counts else "split_unknown")
    elif found.split.kind != "all":
        seed = () if found.split.seed is None else (found.split.seed,)
        yield PreparationStep(f"split_{found.split.kind}", (), seed, len(found.training))
