"""A preparation as the config states it, and back."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import isfinite, isnan, nan
from typing import Any

from explainer.config import Config
from explainer.errors import ExplainerError, suggestion
from explainer.match.outcomes import OutcomeCoding
from explainer.model.schema import Kind, Label, Schema
from explainer.read.models.preparation import Preparation, Recoding

_KEYS: dict[str, Any] = {
    "saved_steps": bool,
    "seed": int,
    "codes": str,
    "outcomes": list,
    "outcome_curve": str,
    "outcome_scale": list,
    "blanks": Mapping,
    "zeros": Mapping,
    "percentages": Mapping,
    "categories": Mapping,
    "inputs": list,
}
_INPUT_KEYS = (
    *("column", "equals", "is_blank", "is_percentage", "zero_is_blank", "curve", "ranks_from"),
    *("codes", "is_truncated", "capped_at", "age_in", "refuses_blank", "blank", "centre", "spread"),
    *("bands_up_to", "band_codes", "merged"),
)
_CURVES = ("log", "log1p")


@dataclass(frozen=True)
class Known:
    """What the user has stated, or an earlier proof has shown."""

    codes: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    blanks: Mapping[str, float] = field(default_factory=dict)
    seed: int | None = None
    outcome: OutcomeCoding | None = None
    is_alphabetical: bool = False  # of the codes that are not listed
    percentages: Mapping[str, float] = field(default_factory=dict)  # what "12%" became
    zeros: Mapping[str, float] = field(default_factory=dict)  # where they stood for blanks
    filling_levels: Mapping[str, int] = field(default_factory=dict)  # for blanks, before dummies
    altered: Mapping[str, Recoding] = field(default_factory=dict)  # numbers truncated or capped


@dataclass(frozen=True)
class Statement:
    config: Config

    def __post_init__(self) -> None:
        for key, value in self.config.preparation.items():
            _need(key in _KEYS, f'there is no key "{key}". {suggestion(str(key), _KEYS)}')
            _need(isinstance(value, _KEYS[key]), f'"{key}" cannot be {value!r}.')
        _need(0 <= self._get("seed", 0) < 2**32, '"seed" must be from 0 to 4,294,967,295.')
        _need(self._get("outcome_curve", "log") in _CURVES, '"outcome_curve" is "log" or "log1p".')
        _need(
            self._get("codes", "alphabetical") == "alphabetical",
            '"codes" can only be "alphabetical". Other codes go under their column.',
        )
        _need(
            all(each in (12, 0.12) for each in self._get("percentages", {}).values()),
            '"percentages" takes 12 or 0.12 for each column: what the model was given for 12%.',
        )

    def _get(self, key: str, default: Any = None) -> Any:
        return self.config.preparation.get(key, default)

    @property
    def saved_steps(self) -> bool | None:
        stated: bool | None = self._get("saved_steps")
        return stated

    @property
    def _codes(self) -> dict[str, Mapping[str, float]]:
        return {name: each.codes for name, each in self.config.columns.items() if each.codes}

    def known(self, schema: Schema) -> Known:
        if "inputs" in self.config.preparation:
            return Known(seed=self._get("seed"), outcome=self.outcome(schema))
        blanks = self._numbers("blanks")
        is_alphabetical = "codes" in self.config.preparation
        known = Known(self._codes, blanks, self._get("seed"), self.outcome(schema), is_alphabetical)
        return replace(
            known, percentages=self._get("percentages", {}), zeros=self._numbers("zeros")
        )

    def _numbers(self, key: str) -> dict[str, float]:
        """Zeros may have become blanks, and stayed so."""
        return {
            str(name): each if key == "zeros" and each != each else _number(each, key)
            for name, each in self._get(key, {}).items()
        }

    def outcome(self, schema: Schema) -> OutcomeCoding | None:
        """`outcomes` has, for each of the model's classes in order, the table's label or labels."""
        if curve := self._get("outcome_curve"):
            return OutcomeCoding(curve=curve)
        if scale := tuple(_number(x, "outcome_scale") for x in self._get("outcome_scale", ())):
            _need(len(scale) == 2 and scale[1] > 0, '"outcome_scale" takes a centre and a spread.')
            return OutcomeCoding(scale=(scale[0], scale[1]))
        groups = [each if isinstance(each, list) else [each] for each in self._get("outcomes", ())]
        if not groups:
            return None
        labels = _labels([label for group in groups for label in group], "outcomes")
        listed = ", ".join(map(str, schema.classes[:8]))
        _need(
            schema.is_regression or len(groups) == len(schema.classes),
            f'"outcomes" needs a label for each of: {listed}.',
        )
        return OutcomeCoding(labels, tuple(n for n, group in enumerate(groups) for _ in group))

    def whole(self, schema: Schema) -> Preparation | None:
        """Where the config lists every input."""
        entries = self._get("inputs")
        if entries is None:
            return None
        count = len(schema.columns)
        _need(
            len(entries) == count,
            f'"inputs" has {len(entries):,} entries, but the model reads {count:,}.',
        )
        inputs = tuple(map(self._recoding, entries))
        _need(any(inputs), '"inputs" names no column.')
        return Preparation(inputs, tuple(dict.fromkeys(each.column for each in inputs if each)))

    def by_names(self, schema: Schema) -> Preparation | None:
        """Where it gives only codes or fills, for inputs that go by the table's own names."""
        known = self.known(schema)
        if not {*known.codes, *known.blanks, *known.zeros, *known.percentages} & set(schema.names):
            return None
        inputs = [
            self.recoding_of(column.name) if column.kind is Kind.NUMBER else Recoding(column.name)
            for column in schema.columns
        ]
        return Preparation(tuple(inputs), schema.names)

    def recoding_of(self, name: str) -> Recoding:
        entry: dict[str, Any] = {"column": name}
        if name in (blanks := self._get("blanks", {})):
            entry["blank"] = blanks[name]
        if name in (zeros := self._get("zeros", {})):
            entry["zero_is_blank"] = True
            entry |= {"blank": zeros[name]} if zeros[name] == zeros[name] else {}
        if twelve := self._get("percentages", {}).get(name):
            entry |= {"is_percentage": True, "spread": round(12 / twelve)}
        return self._recoding(entry) or Recoding(name)

    def _recoding(self, entry: Any) -> Recoding | None:
        _need(isinstance(entry, Mapping), 'each of "inputs" is written as { column = "age" }.')
        for key in entry:
            _need(
                key in _INPUT_KEYS,
                f'an input has no key "{key}". {suggestion(str(key), _INPUT_KEYS)}',
            )
        if not entry:
            return None
        _need(isinstance(entry.get("column"), str), 'each of "inputs" needs its "column".')
        defaults = {"blank": nan, "centre": 0.0, "spread": 1.0}
        numbers = {k: _number(entry[k], k) if k in entry else v for k, v in defaults.items()}
        _need(numbers["spread"] > 0, '"spread" must be above 0.')
        plain = Recoding(
            entry["column"],
            blank=numbers["blank"],
            centre=numbers["centre"],
            spread=numbers["spread"],
            is_percentage=bool(entry.get("is_percentage")),
            refuses_blank=bool(entry.get("refuses_blank")),
        )
        return self._with_form(plain, entry)

    def _with_form(self, plain: Recoding, entry: Mapping[str, Any]) -> Recoding:
        labels = _labels(self._get("categories", {}).get(plain.column, []), "categories")
        if "merged" in entry:
            return replace(plain, form="label", labels=_labels(entry["merged"], "merged"))
        if entry.get("is_blank"):
            return replace(plain, form="dummy", labels=labels, equals=len(labels))
        if "equals" in entry:
            _need(
                entry["equals"] in labels,
                f'"categories" lacks {entry["equals"]!r} for "{plain.column}".',
            )
            return replace(plain, form="dummy", labels=labels, equals=labels.index(entry["equals"]))
        if "ranks_from" in entry:
            values = tuple(sorted(_number(label, "categories") for label in labels))
            _need(values, f'"categories" lacks the values of "{plain.column}".')
            return replace(
                plain,
                form="ranks",
                labels=values,
                codes=tuple(
                    _number(entry["ranks_from"], "ranks_from") + n for n in range(len(values))
                ),
            )
        if entry.get("zero_is_blank"):
            return replace(plain, form="nonzero")
        if entry.get("is_truncated"):
            return replace(plain, form="truncated")
        if "capped_at" in entry:
            return replace(plain, form="capped", limits=_limits(entry["capped_at"]))
        if "bands_up_to" in entry:
            return _with_bands(plain, entry["bands_up_to"], entry.get("band_codes"))
        if "age_in" in entry:
            return replace(plain, form="age", limits=(_number(entry["age_in"], "age_in"),))
        if "curve" in entry:
            _need(entry["curve"] in _CURVES, '"curve" is "log" or "log1p".')
            return replace(plain, form=entry["curve"])
        given = entry.get("codes", self._codes.get(plain.column, {}))
        _need(isinstance(given, Mapping), '"codes" in an input is written as { no = 0, yes = 1 }.')
        if codes := {str(label): _number(code, "codes") for label, code in given.items()}:
            blank, typed = codes.pop("", plain.blank), {str(label): label for label in labels}
            labels = tuple(typed.get(text, text) for text in codes)
            return replace(
                plain, form="codes", labels=labels, codes=tuple(codes.values()), blank=blank
            )
        return plain


def _need(truth: object, otherwise: str) -> None:
    if not truth:
        raise ExplainerError(f"Under [preparation] in the config, {otherwise}")


def _number(value: Any, key: str) -> float:
    _need(type(value) in (int, float) and isfinite(value), f'"{key}" takes numbers, not {value!r}.')
    return float(value)


def _limits(value: Any) -> tuple[float, ...]:
    limits = tuple(_number(x, "capped_at") for x in value) if isinstance(value, list) else ()
    _need(len(limits) == 2 and limits[0] < limits[1], '"capped_at" takes a low and a high number.')
    return limits


def _with_bands(plain: Recoding, tops: Any, codes: Any) -> Recoding:
    are_lists = isinstance(tops, list) and isinstance(codes, list)
    _need(
        are_lists and len(codes) == len(tops) + 1,
        '"bands_up_to" and "band_codes" are lists, the second with one more number.',
    )
    limits = tuple(_number(x, "bands_up_to") for x in tops)
    _need(list(limits) == sorted(set(limits)), '"bands_up_to" takes rising numbers.')
    numbers = tuple(_number(x, "band_codes") for x in codes)
    return replace(plain, form="bands", limits=limits, codes=numbers)


def _labels(values: Any, key: str) -> tuple[Label, ...]:
    are_labels = isinstance(values, list) and all(isinstance(x, str | int | float) for x in values)
    _need(
        are_labels and len(set(values)) == len(values), f'"{key}" takes lists of different labels.'
    )
    return tuple(values)


def codes_of(recodings: Sequence[Recoding | None]) -> dict[str, dict[str, float]]:
    """But for a column that gave two inputs, each with codes of its own."""
    coded = [each for each in recodings if each and each.form == "codes"]
    counts = Counter(each.column for each in coded)
    return {
        each.column: dict(zip(map(str, each.labels), each.codes, strict=True))
        for each in coded
        if counts[each.column] == 1
    }


def as_config(
    preparation: Preparation | None, outcome: OutcomeCoding, saved_steps: bool | None
) -> dict[str, Any]:
    """The entries of a config that state all this."""
    entries: dict[str, Any] = {} if saved_steps is None else {"saved_steps": saved_steps}
    if outcome.curve:
        entries["outcome_curve"] = outcome.curve
    if outcome.scale:
        entries["outcome_scale"] = list(outcome.scale)
    if outcome.labels:
        pairs = list(zip(outcome.labels, outcome.positions, strict=True))
        groups = [[x for x, at in pairs if at == n] for n in range(max(outcome.positions) + 1)]
        entries["outcomes"] = [group[0] if len(group) == 1 else group for group in groups]
    if preparation is None:
        return {"preparation": entries, "codes": {}}
    codes = codes_of(preparation.inputs)
    entries["inputs"] = [
        {} if each is None else _entry(each, each.column in codes) for each in preparation.inputs
    ]
    entries["categories"] = {
        each.column: list(each.labels)
        for each in preparation.inputs
        if each
        and each.labels
        and each.form != "label"
        and (each.form != "codes" or {*map(type, each.labels)} != {str})
    }
    return {"preparation": entries, "codes": codes}


def _entry(recoding: Recoding, has_column_codes: bool) -> dict[str, Any]:
    entry: dict[str, Any] = {"column": recoding.column}
    if recoding.form == "label":
        entry["merged"] = list(recoding.labels)
    elif recoding.equals == len(recoding.labels):
        entry["is_blank"] = True
    elif recoding.equals is not None:
        entry["equals"] = recoding.labels[recoding.equals]
    elif recoding.form == "codes" and not has_column_codes:
        entry["codes"] = dict(zip(map(str, recoding.labels), recoding.codes, strict=True))
    elif recoding.form == "ranks":
        entry["ranks_from"] = int(recoding.codes[0])
    elif recoding.form == "nonzero":
        entry["zero_is_blank"] = True
    elif recoding.form == "truncated":
        entry["is_truncated"] = True
    elif recoding.form == "capped":
        entry["capped_at"] = list(recoding.limits)
    elif recoding.form == "bands":
        entry |= {"bands_up_to": list(recoding.limits), "band_codes": list(recoding.codes)}
    elif recoding.form == "age":
        entry["age_in"] = int(recoding.limits[0])
    elif recoding.form in _CURVES:
        entry["curve"] = recoding.form
    if recoding.refuses_blank:
        entry["refuses_blank"] = True
    if not isnan(recoding.blank):
        entry["blank"] = recoding.blank
    if recoding.is_percentage:
        entry["is_percentage"] = True
    if recoding.is_scaled:
        entry |= {"centre": recoding.centre, "spread": recoding.spread}
    return entry
