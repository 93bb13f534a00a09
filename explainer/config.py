"""The sender's own words and look, from a TOML file."""

import re
import sys
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from explainer.errors import ExplainerError, suggestion
from explainer.limits import MAX_CONFIG_BYTES, MAX_CONFIG_LETTERS, MAX_COST, MAX_NESTING

LANGUAGES = ("en", "ko")
AIMS = ("raise", "lower")
PAPERS = ("A4", "Letter")
SECTIONS = (
    "answer",
    "rules",
    "map",
    "drivers",
    "trust",
    "line",
    "by",
    "challengers",
    "equation",
    "appendix",
)
# The parser's memory grows with the square of the number of dots in a key.
_DEEP_KEY = re.compile(
    rf"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+){{{MAX_NESTING}}}"""
)


@dataclass(frozen=True)
class Costs:
    """What one case of each kind costs."""

    missed: float
    false_alarm: float
    caught: float = 0.0


@dataclass(frozen=True)
class ColumnConfig:
    """How to speak of one column."""

    name: str | None = None
    unit: str | None = None
    codes: Mapping[str, float] | None = None  # what the model was given for each category
    fixed: bool = False  # never suggested as something to change
    known_beforehand: bool = False  # so it cannot be a leak
    percent: bool = False  # its 0.55 reads as 55%
    labels: Mapping[str, str] = field(default_factory=dict)  # a name for each category
    order: tuple[str, ...] = ()  # of its categories, in charts and lists

    def __post_init__(self) -> None:
        _check_length("unit", self.unit)
        for name in (self.name, *self.labels.values()):
            _check_length("name", name)


@dataclass(frozen=True)
class Config:
    title: str | None = None
    headline: str | None = None
    action: str | None = None  # the sender's own decision, in page one's box on what to do
    happened: str | None = None  # the focus outcome, as in "26% of customers left"
    aim: str | None = None  # which way the reader wants the outcome to go
    sections: tuple[str, ...] | None = None
    author: str | None = None
    note: str | None = None
    logo: Path | None = None
    colour: str | None = None
    paper: str = "A4"
    lang: str = "en"
    target: str | None = None
    focus: str | None = None
    case: str | None = None
    cases: str | None = None
    counter: str | None = None
    currency: str | None = None
    classes: Mapping[str, str] = field(default_factory=dict)
    columns: Mapping[str, ColumnConfig] = field(default_factory=dict)
    category_columns: tuple[str, ...] = ()  # of the frame that a LightGBM model was fitted on
    costs: Costs | None = None
    preparation: Mapping[str, Any] = field(default_factory=dict)  # `match/` reads and checks it

    def __post_init__(self) -> None:
        for name in MAX_CONFIG_LETTERS:
            _check_length(name, getattr(self, name, None))
        for name in self.classes.values():
            _check_length("name", name)
        for section in self.sections or ():
            _check_choice("section", section, SECTIONS)
        if self.sections == ():
            raise ExplainerError(f'"sections" is empty. List some of: {", ".join(SECTIONS)}.')
        if self.colour and not re.fullmatch("#[0-9a-fA-F]{6}", self.colour):
            raise ExplainerError(f'The colour "{self.colour}" must be written like "#1f6f8b".')
        if self.aim is not None:
            _check_choice("aim", self.aim, AIMS)
        _check_choice("paper", self.paper, PAPERS)
        _check_choice("language", self.lang, LANGUAGES)


def read_config(source: Path | Mapping[str, Any]) -> Config:
    name = source.name if isinstance(source, Path) else "the config"
    try:
        if isinstance(source, Path):
            return _config(_parsed(source), source.parent)
        return _config(source, Path())
    except OSError as error:
        raise ExplainerError(f"Cannot read the config file {name}: {error.strerror}.") from None
    except ValueError as error:
        raise ExplainerError(f"{name} is not TOML saved as UTF-8: {error}.") from None
    except ExplainerError as error:
        raise ExplainerError(f"In {name}: {error}") from None


def _parsed(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        content = file.read(MAX_CONFIG_BYTES + 1)
    if len(content) > MAX_CONFIG_BYTES:
        raise ExplainerError(
            f"It is over the limit of {MAX_CONFIG_BYTES // 2**20} MiB. Shorten it."
        )
    text = content.decode("utf-8-sig")
    with suppress(RecursionError):
        if not _DEEP_KEY.search(text):
            return tomllib.loads(text)
    raise ExplainerError("Its tables or lists are nested too deeply. Start from `explain init`.")


def _config(entries: Mapping[str, Any], folder: Path) -> Config:
    values: dict[str, Any] = {}
    for key, value in _table(entries, "the config", Config).items():
        match key:
            case "classes":
                values[key] = _texts(_table(value, key))
            case "columns":
                values[key] = {str(n): _column(n, v) for n, v in _table(value, key).items()}
            case "preparation":
                values[key] = _table(value, key)
            case "sections" | "category_columns":
                values[key] = _list(key, value)
            case "costs":
                values[key] = _costs(_table(value, key, Costs))
            case "logo":
                values[key] = folder / _text(key, value)
            case "paper":
                values[key] = _text(key, value).capitalize()
            case "focus":
                values[key] = str(value)
            case _:
                values[key] = _text(key, value)
    return Config(**values)


def _column(column: str, value: object) -> ColumnConfig:
    if isinstance(value, str):
        return ColumnConfig(value)
    values: dict[str, Any] = {}
    for key, entry in _table(value, f"columns.{column}", ColumnConfig).items():
        match key:
            case "codes":
                values[key] = _codes(_table(entry, f"columns.{column}.codes"))
            case "labels":
                values[key] = _texts(_table(entry, f"columns.{column}.labels"))
            case "order":
                values[key] = _list(key, entry)
            case "fixed" | "known_beforehand" | "percent":
                values[key] = _truth(key, entry)
            case _:
                values[key] = _text(key, entry)
    return ColumnConfig(**values)


def _codes(entries: Mapping[str, Any]) -> dict[str, float]:
    for label, code in entries.items():
        if type(code) not in (int, float) or not abs(code) <= sys.float_info.max:
            raise ExplainerError(f'The code of "{label}" must be a number, but it is {code!r}.')
    return {str(label): float(code) for label, code in entries.items()}


def _list(key: str, value: object) -> tuple[str, ...]:
    if not isinstance(value, list | tuple):
        raise ExplainerError(f'"{key}" must be a list in square brackets, but it is {value!r}.')
    items = tuple(map(str, value))
    if len(set(items)) < len(items):
        raise ExplainerError(f'"{key}" names something twice. List each once.')
    return items


def _check_length(key: str, text: str | None) -> None:
    if len(text or "") > MAX_CONFIG_LETTERS[key]:
        raise ExplainerError(
            f'"{key}" is over {MAX_CONFIG_LETTERS[key]:,} characters, too long for the page. '
            "Shorten it."
        )


def _truth(key: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise ExplainerError(f'"{key}" must be true or false, but it is {value!r}.')
    return value


def _costs(entries: Mapping[str, Any]) -> Costs:
    for key in ("missed", "false_alarm", *entries):
        if type(entries.get(key)) not in (int, float) or not abs(entries[key]) <= MAX_COST:
            raise ExplainerError(
                f'"costs" needs a number of up to {MAX_COST:,} for "{key}", such as {key} = 100.'
            )
    return Costs(**entries)


def _table(value: object, name: str, shape: type | None = None) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise ExplainerError(f'"{name}" must be a table: put its entries under [{name}].')
    if shape is not None:
        for key in value:
            _check_choice("key", str(key), tuple(shape.__annotations__))
    return value


def _texts(entries: Mapping[str, Any]) -> dict[str, str]:
    return {str(key): _text(key, value) for key, value in entries.items()}


def _text(key: str, value: object) -> str:
    if not isinstance(value, str | Path):
        raise ExplainerError(f'"{key}" must be text in quotes, but it is {value!r}.')
    return str(value)


def _check_choice(what: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ExplainerError(f'There is no {what} "{value}". {suggestion(value, choices)}')
