"""The equation as it is printed: its main terms, the whole as a table, and its effects."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from math import ceil

from explainer.model.equation import Equation, Term
from explainer.model.evidence import Effect
from explainer.model.schema import Grain, Kind
from explainer.words.blocks import (
    Bar,
    BarChart,
    Block,
    Formula,
    Heading,
    SideBySide,
    Summand,
    TableColumn,
    TextTable,
    Tone,
    notes,
    text_row,
)
from explainer.words.conditions import Phrasing
from explainer.words.english import capitalised
from explainer.words.numbers import exact_percent, per_hundred, plain, with_commas
from explainer.words.part import Part
from explainer.words.wording import Wording

MOST_TERMS_WHOLE, MAIN_TERMS = 10, 7
MOST_TERMS_TABLED, MOST_SCORES_TABLED = 60, 7
MOST_EFFECTS = 5
# In letters: a table's line in Word, whose type is the largest, and what goes on it.
LINE_WIDTH, TERM_WIDTH, NARROWEST_NUMBER, GAP_WIDTH = 102, 22, 8, 2
FAINT_EFFECT = 0.02  # of the largest
FAINTEST_CHANGE = 0.0005  # of a chance: less would print as 0

TermLine = tuple[str, Sequence[float]]  # a term's name, and its coefficient in each score


class EquationPart(Part):
    @property
    def equation(self) -> Equation:
        assert self.findings.equation
        return self.findings.equation

    @cached_property
    def _own(self) -> Wording:
        """The wording for the equation's columns, which may not be the tree's."""
        schema = self.equation.schema
        # No note says where its unseen categories go, so its conditions must.
        listed = [i for i, column in enumerate(schema.columns) if column.kind is Kind.CATEGORY]
        known = {each.name for each in self.findings.schema.columns if each.grain is Grain.FLAG}
        flags = [i for i, column in enumerate(schema.columns) if column.name in known]
        schema = schema.marking(listed, has_unseen=True).marking(flags, grain=Grain.FLAG)
        return self.wording.about(schema)

    @cached_property
    def _phrasing(self) -> Phrasing:
        return Phrasing(self._own, on_page=True)

    @cached_property
    def _terms(self) -> list[Term]:
        """Those that a page may show: a term for a rare category rests on too few rows."""
        terms = self.equation.terms
        return [t for t in terms if not (t.condition and self._phrasing.is_rare(t.condition))]

    @cached_property
    def _subject(self) -> int:
        """The class that the printed score is for: the focus, or else the commonest."""
        findings = self.findings
        if findings.focus is not None:
            return findings.focus
        counts = findings.overall.counts if findings.overall else ()
        return counts.index(max(counts)) if counts else 0

    def _signed(self, coefficients: Sequence[float]) -> float:
        """The one for the subject. Of two classes, one's score is minus the other's."""
        if len(coefficients) > 1:
            return coefficients[self._subject]
        is_turned = self.equation.link == "logistic" and self._subject == 0
        return -coefficients[0] if is_turned else coefficients[0]

    @cached_property
    def _main_terms(self) -> list[Term]:
        if len(self._terms) <= MOST_TERMS_WHOLE:
            return self._terms
        places = {effect.column: place for place, effect in enumerate(self._effects)}
        by_size = sorted(self._terms, key=lambda term: -abs(self._signed(term.coefficients)))
        by_size.sort(key=_is_only_for_blanks)
        for_each_column = {term.column: term for term in reversed(by_size)}
        for effect in self._effects:
            own = (t for t in self._terms if t.column == effect.column)
            if moved := [t for t in own if t.condition is None or t.condition.holds(effect.end)]:
                for_each_column[effect.column] = moved[0]
        leading = sorted(for_each_column.values(), key=lambda t: places.get(t.column, len(places)))
        return [term for each in leading for term in self._with_its_pair(each)][:MAIN_TERMS]

    def _with_its_pair(self, term: Term) -> list[Term]:
        """Where yes and no each have a term, the sign of one alone says nothing."""
        is_either_or = len(self.equation.schema.columns[term.column].categories) == 2
        own = [each for each in self._terms if each.column == term.column]
        return own if is_either_or and len(own) == 2 else [term]

    @property
    def _is_partial(self) -> bool:
        equation = self.equation
        return len(self._main_terms) < len(equation.terms) or len(equation.intercepts) > 1

    def formula(self) -> list[Block]:
        constant = self._signed(self.equation.intercepts)
        summands = [Summand("−" if constant < 0 else "", _magnitude(constant))]
        for term in self._main_terms:
            coefficient = self._signed(term.coefficients)
            sign = "−" if coefficient < 0 else "+"
            summands.append(Summand(sign, _magnitude(coefficient), self._factor(term)))
        hidden = len(self.equation.terms) - len(self._main_terms)
        rest = self.say("second.more_terms", n=hidden) if hidden else ""
        formula = Formula(self._score_name(self._subject), tuple(summands), rest, self._result())
        sentences = []
        if any(term.condition for term in self._main_terms):
            sentences.append(self.say("second.brackets"))
        if self._is_partial:
            sentences.append(self.say("second.partial"))
        return [formula, *notes(*sentences)]

    def _score_name(self, position: int) -> str:
        if len(self.equation.intercepts) > 1:
            return self.say("second.score_for", outcome=self.wording.outcome(position))
        is_direct = self.equation.link == "identity" and self.equation.output is None
        return self.wording.target if is_direct else self.say("second.score")

    def _factor(self, term: Term) -> str:
        if term.condition is not None:
            return f"[{self._phrasing.chip(term.condition)}]"
        name = self._own.column(term.column)
        if self._own.schema.columns[term.column].kind is Kind.DATE:
            name = self.say("second.days", column=name)
        return name if term.curve is None else term.curve.formula.replace("{x}", name)

    def _result(self) -> str:
        equation, score = self.equation, self.say("second.score")
        if equation.link == "logistic":
            chance = self.say("second.chance", outcome=self.wording.outcome(self._subject))
            return f"{chance} = 1 ÷ (1 + exp(−{score}))"
        if equation.output is not None:
            return f"{self.wording.target} = {equation.output.formula.replace('{x}', score)}"
        return ""

    def whole(self) -> list[Block]:
        """For the appendix: every term, where the section showed only the main ones."""
        if not self._is_partial:
            return []
        terms, scores = self._terms[:MOST_TERMS_TABLED], len(self.equation.intercepts)
        named = [c for c in range(scores) if scores == 1 or c not in self.findings.rare_classes]
        shown = sorted(named, key=lambda c: c != self._subject)[:MOST_SCORES_TABLED]
        lines = [(self.say("second.constant"), self.equation.intercepts)]
        lines += [(self._factor(term), term.coefficients) for term in terms]
        tables = [self._in_two_halves(lines)] if scores == 1 else self._by_outcome(lines, shown)
        is_cut = len(terms) < len(self.equation.terms) or len(shown) < scores
        heading = Heading(self.say("appendix.equation"), 3)
        return [heading, *tables, *notes(self.say("second.cut") if is_cut else "")]

    def _in_two_halves(self, lines: Sequence[TermLine]) -> Block:
        rows = [text_row(name, _number(self._signed(values))) for name, values in lines]
        width = _column_width(row.cells[1].text for row in rows)
        heads = (
            TableColumn(self.say("second.term"), max(LINE_WIDTH / 2 - width, TERM_WIDTH)),
            TableColumn(self.say("second.coefficient"), width, True),
        )
        half = (len(rows) + 1) // 2
        halves = (tuple(rows[:half]), tuple(rows[half:]))
        return SideBySide(tuple((TextTable(heads, part, "small"),) for part in halves))

    def _by_outcome(self, lines: Sequence[TermLine], outcomes: Sequence[int]) -> list[Block]:
        """In as many tables as it takes to keep each number on one line."""
        if not outcomes:
            return []
        width = _column_width(_number(values[c]) for _, values in lines for c in outcomes)
        most = max((LINE_WIDTH - TERM_WIDTH) // width, 1)
        count = ceil(len(outcomes) / ceil(len(outcomes) / most))
        tables: list[Block] = []
        for start in range(0, len(outcomes), count):
            some = outcomes[start : start + count]
            term_width = max(LINE_WIDTH - width * len(some), TERM_WIDTH)
            heads = [TableColumn(self.say("second.term"), min(term_width, 2.6 * width))]
            heads += [TableColumn(self.wording.label(c), width, True) for c in some]
            rows = [text_row(name, *(_number(values[c]) for c in some)) for name, values in lines]
            tables.append(TextTable(tuple(heads), tuple(rows), "small"))
        return tables

    def workings(self) -> list[str]:
        equation, columns = self.equation, self.equation.schema.columns
        conditions = [term.condition for term in self._terms if term.condition]
        numeric = [columns[term.column] for term in equation.terms if term.condition is None]
        used = len({term.column for term in equation.terms})
        applies = {
            "second.softmax": equation.link == "softmax",
            "second.one_vs_rest": equation.link == "one_vs_rest",
            "second.blanks": any(column.takes_blank for column in numeric),
            "note.unseen": any(map(self._phrasing.is_marked, conditions)),
            "second.lookup": any(t.curve and not t.curve.spelled_out for t in equation.terms),
            "second.weighted": equation.weighted,
            "second.selected": equation.fitted_here and used < len(columns),
        }
        found = [self.say(key, n=used, all=len(columns)) for key, holds in applies.items() if holds]
        if equation.threshold is not None:
            outcome = self.wording.outcome(equation.threshold_class)
            chance = exact_percent(equation.threshold)
            found.append(self.say("second.threshold", outcome=outcome, chance=chance))
        return found

    def _change(self, effect: Effect) -> float:
        place = self._subject if len(effect.before) > 1 else 0
        return effect.after[place] - effect.before[place]

    @cached_property
    def _effects(self) -> list[Effect]:
        effects = self.findings.evidence.effects
        named = (each for each in effects if not self._own.is_rare(each.column, each.end))
        return sorted(named, key=lambda effect: -abs(self._change(effect)))

    def effects(self) -> list[Block]:
        """As changes, since a straight line can reach a level that no case could have."""
        telling = [each for each in self._effects if self._is_telling(each)]
        if not telling or self.has_failed:
            return []
        evidence, wording = self.findings.evidence, self.wording
        subject = wording.target
        if wording.schema.classes:
            subject = self.say("second.chance", outcome=wording.outcome(self._subject))
        title = self.say("second.effects")
        key = "second.typical" if evidence.data or evidence.test else "second.example"
        bars = tuple(map(self._effect_bar, sorted(telling[:MOST_EFFECTS], key=self._rank)))
        return [BarChart(title, bars, self.say(key, subject=subject))]

    def _rank(self, effect: Effect) -> int:
        """As in the chart of factors. Steps differ in size, so theirs would be a false ranking."""
        findings, name = self.findings, self._own.schema.names[effect.column]
        ranked = [findings.schema.names[column] for column in findings.ranked_columns]
        return ranked.index(name) if name in ranked else len(ranked)

    def _is_telling(self, effect: Effect) -> bool:
        size = abs(self._change(effect))
        if self.wording.schema.classes and size < FAINTEST_CHANGE:
            return False
        return size > FAINT_EFFECT * abs(self._change(self._effects[0]))

    def _effect_bar(self, effect: Effect) -> Bar:
        wording, index, change = self._own, effect.column, self._change(effect)
        start, end = wording.value(index, effect.start), wording.value(index, effect.end)
        step = self.say("second.step", start=start, end=end)
        if effect.along:
            step = self.say("second.along", step=step, columns=wording.columns(effect.along, 3))
        if wording.schema.is_regression:
            size = wording.difference(abs(change))
        else:
            size = self.say("second.points", size=per_hundred(round(abs(change), 3)))
        text = f"{'−' if change < 0 else '+'}{size}"
        tone: Tone = "accent" if change > 0 else "grey"
        return Bar(capitalised(wording.column(index)), change, text, tone, step)


def _is_only_for_blanks(term: Term) -> bool:
    return term.condition is not None and not term.condition.edges


def _column_width(numbers: Iterable[str]) -> int:
    return max(NARROWEST_NUMBER, *map(len, numbers)) + GAP_WIDTH


def _magnitude(number: float) -> str:
    return with_commas(plain(abs(number)))


def _number(number: float) -> str:
    return f"−{_magnitude(number)}" if number < 0 else _magnitude(number)
