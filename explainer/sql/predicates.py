"""Conditions on one column as SQL."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from explainer.errors import UsageError
from explainer.model.conditions import Condition
from explainer.model.edge_reading import spelled
from explainer.model.own_labels import Form, OwnLabels
from explainer.model.schema import Column, Kind
from explainer.sql import literals
from explainer.sql.engines import PORTABLE, Engine
from explainer.sql.spellings import in_form

MAX_CHAIN = 50  # ORs in a row; SQLite refuses an expression that is 1,000 deep
# PostgreSQL takes these zones for abbreviations, which have no summer time.
_CITIES = {
    "CET": "Europe/Brussels",
    "MET": "Europe/Brussels",
    "EET": "Europe/Athens",
    "WET": "Europe/Lisbon",
}


@dataclass(frozen=True)
class SqlColumn:
    column: Column
    engine: Engine
    may_be_boolean: bool = False  # a number column that could hold true and false

    def predicate(self, passing: Condition, possible: Condition) -> str:
        """True for `passing`, and false or NULL for the rest of `possible`."""
        if self.column.kind is Kind.CATEGORY:
            return _any_of(self._category_tests(passing, possible))
        tests = [self._range_test(span, possible) for span in passing.spans]
        return _any_of([*tests, f"{self._value} IS NULL"] if passing.blank else tests)

    @property
    def guard(self) -> str | None:
        """A test that never holds, and is an error where labels cannot be compared exactly."""
        pattern = self.engine.text_guard
        return pattern.format(self._text) if pattern and self._texts else None

    @property
    def stray(self) -> str | None:
        """True for text such as $1,200 in a column of numbers, which would pass for another."""
        pattern = self.engine.stray
        return pattern.format(self._name) if pattern and self.column.kind is Kind.NUMBER else None

    @cached_property
    def _name(self) -> str:
        return literals.name(self.column.name, self.engine)

    @cached_property
    def _texts(self) -> list[str]:
        """A column has one type, so where any of its labels is text, they all are."""
        labels = [label for label in self.column.categories if label is not None]
        return list(map(str, labels)) if any(isinstance(x, str) for x in labels) else []

    @cached_property
    def _value(self) -> str:
        """The column as it is compared, which is NULL for a blank."""
        engine, kind = self.engine, self.column.kind
        if kind is Kind.DATE:
            return self._clock
        numbers = [x for x in self.column.categories if isinstance(x, int | float)]
        if kind is Kind.CATEGORY and (self._texts or not numbers):
            return self._name
        if any(abs(number) >= 2**53 for number in numbers):  # a double would merge such codes
            return self._name
        is_flag = set(numbers) <= {0, 1} if numbers else self.may_be_boolean
        return (engine.flag if is_flag and engine.flag else engine.number).format(self._name)

    @cached_property
    def _clock(self) -> str:
        """A moment with a zone goes by the clock of the zone that the model learned."""
        engine, zone = self.engine, self.column.zone
        clock = engine.clock.format(self._name)
        if zone is not None and engine is PORTABLE:
            raise UsageError(
                f'"{self.column.name}" has a time zone, which each database reads in its own way. '
                "Name yours with --dialect."
            )
        if zone is None or engine.has_zone is None:
            return clock
        name, minutes = (_CITIES.get(zone, zone), 0) if isinstance(zone, str) else ("UTC", zone)
        moved = engine.clock_in_zone.format(self._name, literals.string(name, engine), minutes)
        return f"CASE WHEN {engine.has_zone.format(self._name)} THEN {moved} ELSE {clock} END"

    def _range_test(self, span: tuple[float, float], possible: Condition) -> str:
        tests = []
        if span[0] > possible.edges[0]:
            literal, inclusive = self._bound(span[0])
            tests.append(f"{self._value} {'>' if inclusive else '>='} {literal}")
        if span[1] < possible.edges[-1]:
            literal, inclusive = self._bound(span[1])
            tests.append(f"{self._value} {'<=' if inclusive else '<'} {literal}")
        return " AND ".join(tests) or f"{self._value} IS NOT NULL"

    def _bound(self, edge: float) -> tuple[str, bool]:
        """The literal for an edge, and whether that very value is on the low side."""
        if self.column.kind is Kind.DATE:
            return literals.moment_after(edge, self.engine), False
        number, inclusive = spelled(edge)
        return literals.number(number, self.engine), inclusive

    def _category_tests(self, passing: Condition, possible: Condition) -> list[str]:
        column, null = self.column, passing.blank
        if None in column.categories and not (column.has_blanks and column.takes_blank):
            null = passing.holds(column.categories.index(None))
        negated = passing.holds(column.unseen_code)
        codes = (possible - passing if negated else passing).codes
        codes = [code for code in codes if column.categories[code] is not None]
        # Where blanks and unseen labels go the same way, "N/A" may pass for either.
        tests = self._label_tests(codes, negated, with_blank_words=null != negated)
        if negated:
            tests = [" AND ".join(tests) or f"{self._value} IS NOT NULL"]
        return [*tests, f"{self._value} IS NULL"] if null else tests

    def _label_tests(self, codes: list[int], negated: bool, with_blank_words: bool) -> list[str]:
        known = self.column.categories
        if isinstance(known, OwnLabels):
            listed: dict[Form, list[str]] = {}
            for form, text in (each for code in codes for each in known.spellings[code]):
                listed.setdefault(form, []).append(text)
            if with_blank_words:
                listed.setdefault(Form.RESPACED, []).extend(known.blank_words)
            return [
                self._text_test(in_form(self._text, form, known, self.engine), texts, negated)
                for form, texts in listed.items()
                if texts
            ]
        if not (labels := [known[code] for code in codes]):
            return []
        if self._texts:
            return [self._text_test(self._text, list(map(str, labels)), negated)]
        numbers = [label for label in labels if isinstance(label, int | float)]
        return [_among(self._value, [literals.number(x, self.engine) for x in numbers], negated)]

    def _text_test(self, text: str, labels: Sequence[str], negated: bool) -> str:
        engine = self.engine
        strings = [engine.exact_literal.format(literals.string(x, engine)) for x in labels]
        return _among(engine.exact.format(text), strings, negated)

    @cached_property
    def _text(self) -> str:
        return self.engine.text.format(self._name)


def _among(value: str, choices: Sequence[str], negated: bool) -> str:
    if len(choices) == 1:
        return f"{value} {'<>' if negated else '='} {choices[0]}"
    return f"{value} {'NOT IN' if negated else 'IN'} ({', '.join(choices)})"


def _any_of(tests: Sequence[str]) -> str:
    if len(tests) > MAX_CHAIN:
        half = len(tests) // 2
        return f"({_any_of(tests[:half])}) OR ({_any_of(tests[half:])})"
    return " OR ".join(tests) or "1 = 0"
