"""Everything that a template may show: the sections as blocks, their colours and the pictures."""

import os
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from explainer.errors import ExplainerError
from explainer.findings.summary import Findings
from explainer.pictures.palette import ACCENT, Palette, darkened
from explainer.pictures.shapes import Picture
from explainer.words.blocks import Section
from explainer.words.decision_map import MapPart
from explainer.words.headline import HeadlinePart
from explainer.words.sampling import SamplingPart
from explainer.words.sections import report_sections
from explainer.words.wording import Wording, one_line

if TYPE_CHECKING:
    from explainer.pictures.diagram import Diagram

LONGEST_NAME = 90  # letters


@dataclass(frozen=True)
class Room:
    """How much to show, and how closely to set it. For paper, `pagination` works it out."""

    with_contrasts: bool = True  # on page one
    first_page_scale: float = 1.0  # of its spacing
    second_page_scale: float | None = None  # where the other findings fit on a page of their own
    scale: float = 1.0  # of the spacing on the other pages
    keeps_sections_whole: bool = False  # each that fits on a page
    map_height: float | None = None  # in points, where it has less than a page


class Pages:
    # In rem. Style sheets copied from the first release ask for these.
    verdict_width, size_width = 6.5, 5.0

    def __init__(
        self,
        findings: Findings,
        wording: Wording,
        templates: Path | None,
        longest_name: int = LONGEST_NAME,
    ) -> None:
        self.findings, self.templates = findings, templates
        self.wording = replace(wording, longest_name=longest_name)
        # For everything but the page about one case, which is about that case's own values.
        self.discreet = replace(
            self.wording,
            on_page=True,
            focus=findings.focus,
            rare_classes=findings.rare_classes,
            rare_categories=findings.evidence.rare,
        ).with_own_phrase()
        self.palette = Palette(darkened(wording.config.colour or ACCENT), findings.focus)
        self.map = MapPart(findings, self.discreet)
        self.title = HeadlinePart(findings, self.discreet).title
        self.today = _today()
        self._sections: dict[bool, tuple[Section, ...]] = {}

    def sections(self, with_contrasts: bool = True) -> tuple[Section, ...]:
        """The report."""
        if with_contrasts not in self._sections:
            made = report_sections(self.findings, self.discreet, self.today, with_contrasts)
            sampling = SamplingPart.of_report(self.findings, self.discreet)
            self._sections[with_contrasts] = sampling.added_to(made)
        return self._sections[with_contrasts]

    @property
    def byline(self) -> str:
        author = one_line(self.wording.config.author or "")
        return " · ".join(filter(None, [author, self.wording.day(self.today)]))

    @cached_property
    def diagram(self) -> "Diagram":
        from explainer.pictures.diagram import Diagram

        return Diagram(self.map, self.palette)

    @cached_property
    def logo(self) -> str | None:
        if (path := self.wording.config.logo) is None:
            return None
        from explainer.pictures.logo import read_logo

        return read_logo(path)

    @cached_property
    def poster(self) -> tuple[Picture, Picture]:
        return self.diagram.poster(self.title)


def _today() -> date:
    if not (fixed := os.environ.get("SOURCE_DATE_EPOCH")):
        return date.today()
    try:
        return datetime.fromtimestamp(int(fixed), UTC).date()
    except (ValueError, OverflowError, OSError):
        raise ExplainerError(
            f'SOURCE_DATE_EPOCH is "{fixed}". Set it to seconds since 1970, or unset it.'
        ) from None
