"""The reasons of a model that is not one tree, in the same words for one case and for a list."""

from dataclasses import dataclass

from explainer.model.schema import Kind
from explainer.numerals import significant
from explainer.words.wording import Wording

DIGITS = 7  # of a value: more are the traces of float arithmetic


@dataclass(frozen=True)
class ReasonWords:
    wording: Wording

    def fact(self, index: int, encoded: float) -> str:
        wording = self.wording
        if wording.schema.columns[index].kind is Kind.NUMBER and encoded % 1:
            encoded = significant(encoded, DIGITS)
        value = wording.value(index, encoded)
        return wording.say("case.fact", column=wording.column(index), value=value)

    def reason(self, index: int, encoded: float, is_upward: bool) -> str:
        fact = self.fact(index, encoded)
        if self.wording.schema.classes:
            return fact
        return self.wording.say("case.raises" if is_upward else "case.lowers", fact=fact)
