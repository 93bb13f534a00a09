"""The answer: a first page that works alone."""

from dataclasses import replace

from explainer.words.action import ActionPart
from explainer.words.blocks import Block, Callout, Heading, Paragraph, SideBySide, notes
from explainer.words.cautions import CautionsPart
from explainer.words.challengers import ChallengersPart
from explainer.words.contrasts import ContrastsPart
from explainer.words.drivers import DriversPart
from explainer.words.headline import HeadlinePart
from explainer.words.lead import LeadPart
from explainer.words.lines import LinesPart
from explainer.words.part import Part
from explainer.words.reliance import ReliancePart
from explainer.words.second_opinion import SecondOpinionPart
from explainer.words.segments import SegmentsPart
from explainer.words.wording import breadth, one_line

MOST_DRIVERS = 3
LONGEST_NOTE_AT_THE_TOP = 125  # letters: one line


class OpeningPart(Part):
    def blocks(self, with_contrasts: bool = True) -> list[Block]:
        top = HeadlinePart(self.findings, self.wording)
        blocks: list[Block] = [Heading(top.headline, 1, top.title)]
        if self.findings.is_placeholder:
            lead = self._what_it_is()
        else:
            lead = LeadPart(self.findings, self.wording).text
        if lead:
            blocks.append(Paragraph(lead, "lead"))
        # Whose data it is, and from when, bears on all that follows.
        note = self._note()
        if len(note) == 1 and breadth(note[0].text) <= LONGEST_NOTE_AT_THE_TOP:
            blocks.append(replace(note.pop(), opening=""))
        if self.is_bad_news:
            blocks += self._boxes()
        elif self.caution("leak") or self.caution("broken_feed"):
            blocks += [*self._boxes(), *self._segments()]
        else:
            blocks += self._segments()
            blocks += self._what_matters() if with_contrasts and not self.no_segment_held else []
            blocks += self._boxes()
        return [*blocks, *note]

    def _what_it_is(self) -> str:
        kind = CautionsPart(self.findings, self.wording).model_kind
        return self.say("opening.file_alone", kind=kind, n=len(self.findings.schema.columns))

    def _segments(self) -> list[Block]:
        if len(self.findings.outline.tree) == 1:
            return []
        segments = SegmentsPart(self.findings, self.wording)
        imitation = self.say("opening.stand_in") if self.caution("stand_in") else ""
        return [segments.table(), *notes(*segments.notes(), imitation)]

    def _what_matters(self) -> list[Block]:
        if not self.findings.ranked_columns:
            return []
        pairs = ContrastsPart(self.findings, self.wording)
        if contrasts := pairs.contrasts():
            heading = Heading(pairs.contrast_heading, 3)
            charts: Block = SideBySide(tuple((chart,) for chart in contrasts))
            if len(contrasts) == 1:  # the heading has named it
                charts = replace(contrasts[0], title="", labels_above=False)
            caption = (
                pairs.contrast_caption,
                pairs.sample_note,
                pairs.blanks_note,
                *pairs.passed_over(),
            )
            return [heading, charts, *notes(*caption, self.say("drivers.cause"))]
        drivers = DriversPart(self.findings, self.wording)
        if self.findings.is_placeholder:
            return [drivers.chart(self.say("page.drivers")), *notes(*drivers.notes)]
        return [drivers.chart(self.say("page.drivers"), MOST_DRIVERS)]

    def _boxes(self) -> list[Block]:
        both = self.findings, self.wording
        action, reliance = ActionPart(*both).callout(), ReliancePart(*both)
        rival = ChallengersPart(*both).better_one()
        if not (rival or self.equation_is_far_closer):  # else the advice says it
            rival = SecondOpinionPart(*both).better_rival()
        paragraphs = reliance.paragraphs()
        paragraphs += [Paragraph(text) for text in (LinesPart(*both).in_force, rival) if text]
        warnings = list(map(CautionsPart(*both).paragraph, self.first_page_cautions))
        heading, mood = reliance.heading, reliance.mood
        if len(warnings) <= (2 if self.is_bad_news else 1):
            # A warning about the model's fine groups is not about the segments.
            is_detail = [each.kind for each in self.first_page_cautions] == ["small_groups"]
            ordered = (*paragraphs, *warnings) if is_detail else (*warnings, *paragraphs)
            trust = Callout(heading, ordered, mood)
            return [SideBySide(((action,), (trust,)))]
        trust = Callout(heading, (*paragraphs,) or (warnings.pop(0),), mood)
        doubts = Callout(self.say("page.cautions"), tuple(warnings), mood)
        return [SideBySide(((action,), (trust,))), doubts]

    def _note(self) -> list[Paragraph]:
        config = self.wording.config
        texts = (
            one_line(text).strip() for text in (config.note or "").replace("\r", "").split("\n\n")
        )
        author = one_line(config.author or "")
        opening = self.say("page.note_from" if author else "page.note", author=author)
        return [
            Paragraph(text, "note", "" if place else opening)
            for place, text in enumerate(filter(None, texts))
        ]
