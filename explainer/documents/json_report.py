"""The findings as plain values for JSON: the user's own columns and labels, the printed numbers."""

import json
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from typing import Any

from explainer.documents.json_decisions import DecisionData
from explainer.documents.json_sampling import sampling_data
from explainer.findings.groups import Group
from explainer.findings.performance import Performance
from explainer.model.conditions import Condition
from explainer.model.equation import Equation, Term
from explainer.model.schema import Column, Kind, Label
from explainer.words.bounds import bounds
from explainer.words.cautions import CautionsPart
from explainer.words.conditions import Phrasing
from explainer.words.numbers import iso_moment
from explainer.words.part import Part
from explainer.words.preparation import step_sentence
from explainer.words.sampling import SamplingPart
from explainer.words.segments import SegmentsPart
from explainer.words.sentences import group_sentence, rule_sentence

FORMAT = 1
Json = dict[str, Any]


class ReportData(Part):
    def whole(self) -> Json:
        findings, cautions = self.findings, CautionsPart(self.findings, self.wording)
        on_data = findings.on_past if findings.evidence.data else None
        return self.rules_and_groups() | {
            "importance": self.importance(),
            "equation": findings.equation and _equation(findings.equation),
            "accuracy": {"data": _accuracy(on_data), "test": _accuracy(findings.on_new)},
            "accuracy_is": "share_right" if findings.schema.classes else "mean_absolute_error",
            "warnings": [{"kind": c.kind, "text": cautions.sentence(c)} for c in self.cautions],
            "verdict": self.verdict,
            "segments": self._segments(),
            "never_used": [findings.schema.names[column] for column in findings.never_used],
            "threshold": (findings.subject or findings.tree.origin).threshold,
            "preparation": self._preparation(),
            **DecisionData(findings, self.wording).whole(),
            **sampling_data(SamplingPart.of_report(findings, self.wording)),
        }

    def _segments(self) -> list[Json]:
        findings, words = self.findings, SegmentsPart(self.findings, self.wording)
        level, found = "rate" if findings.schema.classes else "average", []
        for segment in () if findings.is_placeholder else findings.segments:
            group, record = segment.group, findings.counted(segment.group)
            cases = record.cases if record else group.cases
            new = group.new.cases if group.new else 0
            members = (findings.outline.members[leaf].tolist() for leaf in segment.leaves)
            found.append(
                {
                    "name": segment.letter,
                    "text": words.who(segment).plain,
                    "groups": sorted(position + 1 for each in members for position in each),
                    "cases": cases,
                    level: words.level_of(segment) if record else None,
                    "test_cases": new if findings.on_new else None,
                    f"test_{level}": words.level_of(segment, in_test=True),
                }
            )
        return found

    def _preparation(self) -> Json | None:
        if (record := self.findings.evidence.preparation) is None:
            return None
        return {
            "certainty": record.certainty,
            "steps": [step_sentence(self.wording, step) for step in record.steps],
            "training_rows": record.training_rows,
            "test_rows": record.test_rows,
        }

    def rules_and_groups(self) -> Json:
        return {
            "format": FORMAT,
            "task": "regression" if self.findings.schema.is_regression else "classification",
            "stand_in_for": self.findings.tree.origin.stands_in_for,
            "groups": [self._group(group) for group in self.findings.groups],
            "rules": self.rules(),
        }

    @cached_property
    def _spelled_out(self) -> Phrasing:
        return Phrasing(self.wording)

    def rules(self) -> list[Json]:
        rules = self.findings.rules
        return [
            {
                "text": rule_sentence(self._spelled_out, rule, is_alone=len(rules) == 1),
                "prediction": self.prediction(rule.prediction),
                "conditions": self._conditions(rule.conditions),
            }
            for rule in rules
        ]

    def importance(self) -> dict[str, float]:
        shares = zip(self.findings.schema.names, self.findings.importance.tolist(), strict=True)
        return dict(sorted(shares, key=lambda pair: -pair[1]))

    def prediction(self, prediction: float) -> Label:
        return self.findings.schema.decoded_outcome(prediction)

    def _group(self, group: Group) -> Json:
        classes, past = self.findings.schema.classes, group.past
        observed = None
        if classes and self.findings.past:
            counts = past.counts if past else [0] * len(classes)
            observed = [{"label": c, "cases": n} for c, n in zip(classes, counts, strict=True)]
        return {
            "number": group.first,
            "text": group_sentence(self._spelled_out, group, self.findings.tree.origin.statistic),
            "conditions": self._conditions(group.conditions),
            "prediction": self.prediction(group.prediction),
            "cases": group.cases,
            "observed": observed,
        } | ({} if classes else {"average": group.level})

    def _conditions(self, conditions: tuple[Condition, ...]) -> list[Json]:
        return list(map(self._condition, conditions))

    @cached_property
    def _condition(self) -> Callable[[Condition], Json]:
        columns = self.findings.schema.columns
        return cache(lambda condition: _condition(condition, columns[condition.column]))


def _condition(condition: Condition, column: Column) -> Json:
    if column.kind is not Kind.CATEGORY:
        return {
            "column": column.name,
            "ranges": _ranges(condition, column),
            "blank": condition.blank,
        }
    codes = condition.codes
    return {
        "column": column.name,
        "in": [column.categories[code] for code in codes if code != column.unseen_code],
        "other": column.unseen_code in codes,
        "blank": condition.blank,
    }


def _ranges(condition: Condition, column: Column) -> list[Json]:
    spans = [bounds(column, *span) for span in condition.spans]
    if column.kind is Kind.DATE:
        return [{end: iso_moment(moment) for end, moment in span.items()} for span in spans]
    return spans


def _equation(equation: Equation) -> Json:
    classes = equation.schema.classes
    subjects = classes[1:] if equation.link == "logistic" else classes or (None,)
    scores = [
        {
            "for": subject,
            "intercept": equation.intercepts[position],
            "terms": [
                factor | {"coefficient": term.coefficients[position]}
                for term in equation.terms
                for factor in _factors(term, equation.schema.columns[term.column])
            ],
        }
        for position, subject in enumerate(subjects)
    ]
    output = {"output": equation.output.formula} if equation.output else {}
    return {"link": equation.link, "scores": scores} | output


def _factors(term: Term, column: Column) -> Iterator[Json]:
    """What a coefficient multiplies. One on several categories is repeated for each."""
    name: Json = {"column": column.name}
    if term.condition is None:
        yield name | ({"formula": term.curve.formula} if term.curve else {})
        return
    passing = _condition(term.condition, column)
    yield from (name | {"category": category} for category in passing.get("in", ()))
    yield from (
        name | {key: passing[key]} for key in ("ranges", "other", "blank") if passing.get(key)
    )


def _accuracy(performance: Performance | None) -> Json | None:
    if performance is None:
        return None
    contest = performance.sample.equation
    return {
        "model": performance.score,
        "tree": performance.tree_score,
        "equation": contest.other if contest else None,
        "baseline": performance.baseline_score,
        "agreement": contest.agreement if contest else None,
    }


def as_json(value: Json) -> str:
    """A line for each group and rule: readable, and quick for a tree of any size."""
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode

    def spread(item: Any) -> str:
        if not (isinstance(item, list) and item):
            return encode(item)
        return "[\n    " + ",\n    ".join(map(encode, item)) + "\n  ]"

    return "{\n" + ",\n".join(f"  {encode(k)}: {spread(v)}" for k, v in value.items()) + "\n}\n"
