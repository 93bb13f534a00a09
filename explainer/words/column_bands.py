"""The bands of each column that matters, in order and with their labels."""

from functools import cached_property

import numpy as np

from explainer.findings.contrasts import (
    Band,
    bands_of,
    in_few_bands,
    is_pooled,
)
from explainer.model.conditions import Condition
from explainer.model.evidence import Profile
from explainer.model.schema import Grain, Kind
from explainer.words.blocks import (
    Bar,
    Tone,
)
from explainer.words.english import capitalised
from explainer.words.headline import HeadlinePart
from explainer.words.judgement import shared
from explainer.words.part import Part

TELLING_IMPORTANCE = 0.04


class BandsPart(Part):
    @shared
    def _profiles(self) -> list[list[Band]]:
        return list(map(self._bands, self._telling))

    @cached_property
    def _telling(self) -> list[Profile]:
        importance, profiles = self.findings.importance, self.findings.evidence.profiles
        return [
            each
            for place, each in enumerate(profiles)
            if (place < 2 and each.bands[0].column in self.findings.ranked_columns)
            or importance[each.bands[0].column] >= TELLING_IMPORTANCE
        ]

    def _bands(self, profile: Profile) -> list[Band]:
        """Numbers and ordered categories keep their order. Other categories go by their level."""
        bands = bands_of(profile, self.findings.schema)
        column = profile.bands[0].column
        if self.findings.schema.columns[column].kind is not Kind.CATEGORY:
            return in_few_bands(profile, self.findings.schema, self._subject(bands)) or bands
        order, subject = self.wording.order(column), self._subject(bands)

        def place(band: Band) -> tuple[bool, float]:
            if len(codes := band.condition.codes) != 1:
                return True, 0.0
            return False, order.get(codes[0], len(order)) if order else -band.record.level(subject)

        return sorted(bands, key=place)

    def _subject(self, bands: list[Band]) -> int | None:
        """The focus or, among many classes, the one whose share differs most between the bands."""
        if not self.findings.has_many_verdicts:
            return self.findings.focus
        if self.spotlit and HeadlinePart(self.findings, self.wording).is_about_the_spotlight:
            return self.spotlit.subject

        def spread(position: int) -> float:
            shares = [band.record.level(position) for band in bands]
            return -1.0 if position in self.findings.rare_classes else max(shares) - min(shares)

        return max(range(len(self.findings.schema.classes)), key=spread)

    def _label(self, band: Condition) -> str:
        column = self.findings.schema.columns[band.column]
        if is_pooled(band, self.findings.schema):
            return self.say("answer.others")
        if column.kind is Kind.CATEGORY and band.edges:
            return self.wording.value(band.column, band.codes[0])
        if column.grain is not Grain.ANY:  # so that all its bands read alike: "4 to 6"
            band = band._replace(edges=tuple((np.floor(band.edges) + 0.5).tolist()))
        return self.phrasing_of_rows.with_units(band)

    def _name(self, bands: list[Band]) -> str:
        return capitalised(self.wording.column(bands[0].condition.column))

    def _on_a_bar(self, label: str, band: Band) -> str:
        """A letter alone would be taken for a segment's."""
        is_a_letter = len(label) == 1 and label.isascii() and label.isalpha()
        return f"{self._name([band])} {label}" if is_a_letter else capitalised(label)

    def _bar(self, band: Band, subject: int | None) -> Bar:
        level, label = band.record.level(subject), self._on_a_bar(self._label(band.condition), band)
        tone: Tone = (
            subject if self.findings.has_many_verdicts and subject is not None else "accent"
        )
        return Bar(label, level, self.bare_level(level), tone)

    @property
    def _measure(self) -> str:
        return (
            self.say("drivers.mix")
            if self.findings.has_many_verdicts
            else self.with_unit_word(self.measure)
        )
