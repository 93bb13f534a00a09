"""The sender's wording: one language's sentences, with their own names, nouns and units."""

import datetime as dt
import re
import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib.resources import files
from math import isnan
from string import Formatter
from typing import Any, Protocol
from unicodedata import east_asian_width

from explainer.config import ColumnConfig, Config
from explainer.model.schema import Column, Grain, Kind, Label, Schema
from explainer.numerals import significant
from explainer.words import english, korean, numbers, outcome_names, verbs
from explainer.words.category_order import is_a_cycle, natural_order

FAINTEST_CHANCE = 0.0001
FLOAT_NOISE = 1e-9
WITH_CENTS = ("$", "€", "£")
_EMPTY_NAMES = {"y", "target", "class", "label", "outcome"}
_UNGROUPED = re.compile(r"year$|^year(?!s|ly)|\byr\b|zip|post ?code|연도|년도", re.IGNORECASE)
_YEAR = re.compile(r"\byear\b|\byr\b", re.IGNORECASE)
_HOUR = re.compile(
    r"(\w+ )?hour of (the )?day|(departure|arrival|order|pickup|start|call) hour", re.I
)
_ENUMERATOR = re.compile(r"^\d\d?\. (?=\S)")
_NOT_A_FLAG = re.compile(r"\b(sex|gender|type|class|group|code)\b|성별", re.IGNORECASE)
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+")


class Grammar(Protocol):
    def inflect(self, text: str, form: str) -> str: ...
    def grouped(self, digits: str) -> str: ...
    def abbreviated(self, number: float) -> str: ...
    def with_unit(self, number: str, unit: str) -> str: ...


_GRAMMARS: dict[str, Grammar] = {"en": english, "ko": korean}
# A file for each, the most used first.
_TOPICS = ("", ".preparation", ".decisions", ".database", ".case", ".check", ".slides")


def catalogue(language: str) -> dict[str, Any]:
    """Messages by "part.name". One with `one` and `other` forms is chosen by `n`."""
    return {key: each for topic in _TOPICS for key, each in _on_topic(language, topic).items()}


def our_message(language: str, key: str) -> Any:
    """One of the catalogue's, for which no more files are parsed than it takes to find it."""
    for topic in _TOPICS:
        if key in (messages := _on_topic(language, topic)):
            return messages[key]
    raise KeyError(key)


@cache
def _on_topic(language: str, topic: str) -> dict[str, Any]:
    path = files("explainer.templates").joinpath(f"{language}{topic}.toml")
    return messages_in(path.read_text("utf-8"))


def messages_in(text: str) -> dict[str, Any]:
    parts = tomllib.loads(text).items()
    return {f"{part}.{name}": message for part, names in parts for name, message in names.items()}


@cache
def _pieces(message: str) -> list[tuple[str, str | None, str | None, str | None]]:
    return list(Formatter().parse(message))


def one_line(text: object) -> str:
    """Control characters cannot be printed, and are not allowed in XML or mail headers."""
    return _UNPRINTABLE.sub(" ", str(text))


def breadth(text: str) -> int:
    """In Latin letters, of which a Korean one is as wide as two."""
    return sum(2 if east_asian_width(letter) == "W" else 1 for letter in text)


def _if_a_word(unit: str | None) -> str | None:
    return unit if unit and sum(map(str.isalpha, unit)) > 2 else None


def _are_enumerated(labels: Sequence[Label | None]) -> bool:
    bare = {_ENUMERATOR.sub("", str(each)) for each in labels if _ENUMERATOR.match(str(each))}
    if not len(bare) == len(labels) > 1:
        return False
    # Those of "1. Jan" and "15. Feb" are part of the name.
    places = sorted(int(re.findall(r"\d+", str(each))[0]) for each in labels)
    return places[-1] - places[0] < 2 * len(places)


def _typed(label: Label | None) -> str:
    """A category as the config spells it."""
    if isinstance(label, bool):
        return str(label).lower()
    return numbers.plain(label) if isinstance(label, float) else str(label)


@dataclass(frozen=True)
class Wording:
    config: Config
    schema: Schema
    spread: float = 0.0  # of a regression's predictions: it sets how finely they are given
    is_stand_in: bool = False
    longest_name: int | None = None  # on a page; a category or a class gets two thirds of it
    sentences: Mapping[str, Any] = field(default_factory=dict)  # the sender's, in place of ours
    on_page: bool = False  # a column of only 0 and 1 then reads as no and yes
    focus: int | None = None  # the class that `happened` tells of, where a page may name it so
    # What too few rows have for a page to name it.
    rare_classes: frozenset[int] = frozenset()
    rare_categories: Mapping[str, Sequence[Label | None]] = field(default_factory=dict)

    @property
    def _grammar(self) -> Grammar:
        return _GRAMMARS[self.config.lang]

    @cached_property
    def worked_out(self) -> dict[object, object]:
        """What the parts that use this wording have in common."""
        return {}

    def _message(self, key: str) -> Any:
        return self.sentences[key] if key in self.sentences else our_message(self.config.lang, key)

    @cached_property
    def _nouns(self) -> dict[str, str]:
        config = self.config
        one = config.case or self._message("noun.case")
        return {
            "case": one_line(one),
            "cases": one_line(
                config.cases or (english.plural(one) if config.lang == "en" else one)
            ),
            "counter": one_line(config.counter or self._message("noun.counter")),
            "happened": one_line(config.happened or ""),
            "that": english.relative_pronoun(one),
            "whose": "whose" if config.case else "where",
            "model": self._message("noun.stand_in" if self.is_stand_in else "noun.model"),
        }

    @property
    def is_about_people(self) -> bool:
        return self._nouns["that"] == "who"

    def is_fixed(self, index: int) -> bool:
        return self._column_config(self.schema.columns[index].name).fixed

    def about(self, schema: Schema) -> "Wording":
        """The same wording, for a model that reads other columns."""
        return replace(self, schema=schema)

    def with_own_phrase(self) -> "Wording":
        """An outcome called "died" needs no config to read "35% died"."""
        config = self.config
        if self.focus is None or config.happened or config.classes or config.lang != "en":
            return self
        if self.focus in self.rare_classes:
            return self
        target, label = self._telling_target, self.label(self.focus)
        phrase = outcome_names.own_phrase(target, self.schema.classes, self.focus, label)
        return replace(self, config=replace(config, happened=phrase)) if phrase else self

    @property
    def phrase_quotes_the_label(self) -> bool:
        """As our own "had status “bad”" does."""
        return self._nouns["happened"].startswith(f"had {self._telling_target} “")

    def _clipped(self, name: str, share: float = 1.0) -> str:
        """The end is kept too, since that is often where long names differ."""
        if self.longest_name is None or len(name) <= (most := int(share * self.longest_name)):
            return name
        return f"{name[: most * 2 // 3].rstrip()}…{name[-(most // 3) :].lstrip()}"

    def say(self, key: str, **values: object) -> str:
        message = self._message(key)
        if not isinstance(message, str):
            message = message["one" if values["n"] == 1 else "other"]
        parts = []
        for literal, name, form, _ in _pieces(message):
            parts.append(literal)
            if name:
                value = values[name] if name in values else self._nouns[name]
                text = self.number(value) if isinstance(value, int) else str(value)
                parts.append(self._grammar.inflect(text, form) if form else text)
        return "".join(parts)

    def listed(self, items: Sequence[str], word: str = "and", most: int | None = None) -> str:
        """With `word` ("and", "or") before the last; past `most`, the rest are only counted."""
        between = "; " if self.on_page and any(", " in item for item in items) else ", "
        if most is not None and len(items) > most:
            rest = len(items) - most + 1
            return self.say(f"list.{word}_more", first=between.join(items[: most - 1]), n=rest)
        if len(items) < 2:
            return "".join(items)
        return self.say(f"list.{word}", first=between.join(items[:-1]), last=items[-1])

    def count(self, cases: int) -> str:
        return self.say("noun.count", n=cases)

    def spelled(self, count: int) -> str:
        """A count of up to ten, in words."""
        return self.say("noun.numbers").split()[count - 1]

    def number(self, number: float, unit: str | None = None) -> str:
        text = self._grammar.grouped(numbers.plain(number))
        return self._grammar.with_unit(text, one_line(unit)) if unit else text

    def money(self, amount: float) -> str:
        return self.number(numbers.approximately(amount), self.config.currency)

    def date(self, seconds: float) -> str:
        year, month, day, time = numbers.moment(seconds)
        name = self.say("date.months").split()[month - 1]
        return f"{self.say('date.day', year=str(year), month=name, day=day)} {time}".strip()

    def day(self, day: dt.date) -> str:
        return self.date((day - dt.date(1970, 1, 1)).total_seconds())

    @cached_property
    def _names(self) -> dict[str, str]:
        """Two columns that would read alike both keep their names as typed."""
        originals = {*self.schema.names, self.schema.target or ""}
        friendly = {name: english.readable(name) for name in originals}
        uses = Counter(friendly.values())
        return {
            name: one_line(self._column_config(name).name or (text if uses[text] == 1 else name))
            for name, text in friendly.items()
        }

    def _column_config(self, name: str | None) -> ColumnConfig:
        return self.config.columns.get(name or "", ColumnConfig())

    def column(self, index: int) -> str:
        name = self._names[self.schema.columns[index].name]
        if self.is_flag(index):
            name = name.removesuffix(" yes")
        elif self.on_page and name in self._plain_counts:
            name = english.counted_things(name)
        return self._clipped(name)

    @cached_property
    def _plain_counts(self) -> set[str]:
        """Names such as "number service calls", which read better without their first word."""
        names = set(self._names.values())
        found = (name for name in names if re.match(r"(number|num) (?!of )", name))
        return {
            name
            for name in found
            if english.is_plural(things := english.counted_things(name)) and things not in names
        }

    def is_named_by_sender(self, index: int) -> bool:
        return bool(self._column_config(self.schema.columns[index].name).name)

    def has_labels(self, index: int) -> bool:
        return bool(self._column_config(self.schema.columns[index].name).labels)

    def is_a_calendar(self, index: int) -> bool:
        """The sender has named its numbers as all the months, or all the weekdays."""
        labels = self._column_config(self.schema.columns[index].name).labels.items()
        numbered = sorted((int(key), name) for key, name in labels if re.fullmatch(r"\d\d?", key))
        return self.on_page and is_a_cycle([name for _, name in numbered])

    @property
    def is_in_degrees(self) -> bool:
        unit = self._column_config(self.schema.target).unit or ""
        return "°" in unit or bool(re.search(r"\btemp(erature)?\b|기온|온도", self.target.lower()))

    def is_flag(self, index: int) -> bool:
        """A column of 0 and 1 that reads as no and yes, unlike one that codes two kinds."""
        column = self.schema.columns[index]
        is_bare = not self._column_config(column.name).unit
        is_coded = _NOT_A_FLAG.search(self._names[column.name])
        return self.on_page and column.grain is Grain.FLAG and is_bare and not is_coded

    def is_rare(self, index: int, encoded: float) -> bool:
        column = self.schema.columns[index]
        if column.name not in self._rare or not encoded < column.unseen_code:
            return False
        return column.categories[int(encoded)] in self._rare[column.name]

    @cached_property
    def _rare(self) -> dict[str, frozenset[Label | None]]:
        return {name: frozenset(labels) for name, labels in self.rare_categories.items()}

    def order(self, index: int) -> dict[int, int]:
        """The place of each category's code, where the sender or the labels give an order."""
        column = self.schema.columns[index]
        labels = [_typed(label) for label in column.categories]
        chosen = self._column_config(column.name).order or natural_order(labels)
        places = {label: place for place, label in enumerate(chosen)}
        return {code: places[label] for code, label in enumerate(labels) if label in places}

    def columns(self, indices: Sequence[int], most: int | None = 6) -> str:
        return self.listed([self.column(index) for index in indices], most=most)

    def unit(self, index: int) -> str | None:
        return self._column_config(self.schema.columns[index].name).unit

    def unit_word(self, index: int) -> str | None:
        """A unit that is a word or two, and so too long to repeat, unlike $ or %."""
        return _if_a_word(self.unit(index))

    @property
    def outcome_unit_word(self) -> str | None:
        unit = self._column_config(self.schema.target).unit if self.schema.is_regression else None
        return _if_a_word(unit and one_line(unit))

    def is_plural(self, index: int) -> bool:
        is_number = self.schema.columns[index].kind is Kind.NUMBER
        return is_number and english.is_plural(self.column(index))

    def is_a_year(self, index: int, value: float) -> bool:
        return self.on_page and bool(_YEAR.search(self.column(index))) and 1_000 <= value < 3_000

    def is_a_time_of_day(self, index: int) -> bool:
        column = self.schema.columns[index]
        is_hours = column.kind is Kind.NUMBER and column.grain is not Grain.FLAG
        is_bare = not (self.unit(index) or self.has_labels(index))
        return self.on_page and is_hours and is_bare and bool(_HOUR.fullmatch(self.column(index)))

    def value(self, index: int, encoded: float, with_unit: bool = True) -> str:
        """One value of a column, exactly."""
        column = self.schema.columns[index]
        if isnan(encoded):
            return self.say("answer.blank")
        if column.kind is Kind.CATEGORY:
            is_rare = self.is_rare(index, encoded)
            return self.say("answer.rare") if is_rare else self._category(column, int(encoded))
        if named := self._column_config(column.name).labels.get(_typed(encoded)):
            return one_line(named)
        if self.is_flag(index) and encoded in (0, 1):
            return self._label(bool(encoded))
        if column.kind is Kind.DATE:
            return self.date(encoded)
        if self.on_page and self._column_config(column.name).percent:
            return self.number(numbers.times_a_hundred(encoded), "%")
        if _UNGROUPED.search(self.column(index)) and 1_000 <= encoded < 100_000:
            return numbers.plain(encoded)
        return self.number(encoded, self.unit(index) if with_unit else None)

    def _category(self, column: Column, code: int) -> str:
        if code == column.unseen_code:
            return self.say("answer.unseen")
        label = column.categories[code]
        if self.on_page and column.name in self._enumerated:
            label = _ENUMERATOR.sub("", str(label))
        names = self._column_config(column.name).labels
        return self._label(names.get(_typed(column.categories[code]), label))

    @cached_property
    def _enumerated(self) -> set[str]:
        """Columns whose labels are all numbered only to sort them, as "2. High school" is."""
        return {each.name for each in self.schema.columns if _are_enumerated(each.categories)}

    def _label(self, label: Label | None) -> str:
        if isinstance(label, bool):
            return self.say("answer.yes" if label else "answer.no")
        text = numbers.plain(label) if isinstance(label, float) else one_line(label)
        text = self._clipped(english.spaced(text) if self.on_page else text, 2 / 3)
        return text if text.strip() else self.say("noun.quoted", text=text)

    @property
    def target(self) -> str:
        return self._telling_target or self.say("noun.outcome")

    @property
    def _telling_target(self) -> str:
        """The outcome's name, unless it is one such as "y" that tells a reader nothing."""
        name = self._names[self.schema.target or ""]
        return "" if name.casefold() in _EMPTY_NAMES else self._clipped(name)

    def label(self, position: float) -> str:
        """A class by its given name. A bare number or yes/no says what it is an answer to."""
        label, target = self.schema.classes[int(position)], self._telling_target
        if position in self.rare_classes:
            return self.say("noun.rare_class")
        if name := self.config.classes.get(str(label)):
            return one_line(name)
        if opposite := self._opposite:
            return self._nouns["happened"] if position == self.focus else opposite
        is_event = self.on_page and outcome_names.is_an_event(target)
        if (
            target
            and (answer := outcome_names.yes_or_no(self.schema.classes, is_event)) is not None
        ):
            return target if position == answer else self.say("noun.negated", target=target)
        text = self._label(label).strip()
        if isinstance(label, bool) or (isinstance(label, str) and not label.isdigit()):
            return text
        return self.say("noun.answer" if target else "noun.class", target=target, label=text)

    @property
    def _opposite(self) -> str | None:
        """Of `happened`, if the two say more than bare answers. In Korean they do not."""
        config = self.config
        is_bare = outcome_names.yes_or_no(self.schema.classes, True) is not None
        has_phrase = self.focus is not None and config.happened and config.lang == "en"
        if not (has_phrase and is_bare) or config.classes:
            return None
        return verbs.opposite(self._nouns["happened"])

    def outcome(self, position: float) -> str:
        """A class within a sentence."""
        label = self.label(position)
        if self.on_page and outcome_names.as_a_whole(label):
            return label
        return self.say("noun.quoted", text=label)

    def rate_name(self, position: int, is_focus: bool = True) -> str:
        """As in "the ... was 26%"."""
        key = "noun.rate_happened" if is_focus and self.config.happened else "noun.rate"
        return self.say(key, outcome=self.outcome(position))

    def hits(self, focus: int) -> str:
        """The cases that had the focus outcome."""
        key = "noun.hits_happened" if self.config.happened else "noun.hits"
        return self.say(key, outcome=self.outcome(focus))

    def amount(self, number: float, with_unit: bool = True) -> str:
        """A value of a regression's outcome."""
        unit = self._column_config(self.schema.target).unit if with_unit else None
        if (decimals := self._decimals(number)) is None:
            return self.number(self.rounded(number), unit)
        text = self._grammar.grouped(f"{self.rounded(number) + 0.0:.{decimals}f}")
        return self._grammar.with_unit(text, one_line(unit)) if unit else text

    @property
    def is_in_percent(self) -> bool:
        return self._column_config(self.schema.target).unit == "%"

    def difference(self, number: float) -> str:
        """Between two values of the outcome. "12% too low" would be read as a ratio."""
        if not self.is_in_percent:
            return self.amount(number)
        return self.say("second.points", size=self.amount(number, with_unit=False))

    def rounded(self, number: float) -> float:
        if self.on_page and abs(number) < FLOAT_NOISE * self.spread:
            return 0.0
        if self.on_page and self._is_long(number):
            return significant(number, 3)
        if (decimals := self._decimals(number)) is not None:
            return round(number, decimals)
        return numbers.approximately(number, 3, self.spread)

    def _decimals(self, number: float) -> int | None:
        """The same for all of a page's figures, so that they line up; None where it is no use."""
        if not (self.on_page and self.spread) or self._is_long(number):
            return None
        has_cents = self._column_config(self.schema.target).unit in WITH_CENTS
        return numbers.shared_decimals(number, self.spread, has_cents)

    def _is_long(self, number: float) -> bool:
        """Three digits of it hide no difference that matters."""
        return abs(number) >= 1_000 and self.spread > abs(number) / 10

    def brief(self, number: float) -> str:
        """An amount where room is short, as on a chart."""
        if self._is_long(number) and abs(number) >= 10_000:
            return self._grammar.abbreviated(number)
        return self.amount(number, False)

    def verdict(self, prediction: float) -> str:
        return self.amount(prediction) if self.schema.is_regression else self.label(prediction)

    def level(self, level: float) -> str:
        """A rate or an average."""
        return self.amount(level) if self.schema.is_regression else numbers.percent(level)

    def chances(self, first: float, second: float) -> tuple[str, str]:
        """Two chances from an equation, which is never certain however many nines it gives."""
        low, high = (numbers.percent(share) for share in (FAINTEST_CHANCE, 1 - FAINTEST_CHANCE))

        def bounded(chance: float, text: str) -> str:
            if chance < FAINTEST_CHANCE:
                return self.say("answer.below", high=low)
            return (
                self.say("answer.above", low=high) if chance > 1 - FAINTEST_CHANCE else f"{text}%"
            )

        texts = numbers.per_hundred_pair(first, second)
        return bounded(first, texts[0]), bounded(second, texts[1])

    @property
    def task(self) -> str:
        """The ending of a message that differs between the two kinds of tree."""
        return "number" if self.schema.is_regression else "class"
