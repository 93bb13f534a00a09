"""The words on and around the diagram."""

from dataclasses import replace
from functools import cached_property

from explainer.findings.priority import clearly_raised, is_above_all
from explainer.findings.segments import Segment
from explainer.model.schema import Kind
from explainer.words.blocks import Block, CardText, DecisionMap, Heading, MapNode, Tone
from explainer.words.english import capitalised
from explainer.words.numbers import percent
from explainer.words.part import Part
from explainer.words.rules import RulesPart


class MapPart(Part):
    def blocks(self) -> list[Block]:
        nodes = tuple(map(self._node, range(len(self.findings.outline.tree))))
        caption = " ".join([self.caption, *self.notes])
        picture = DecisionMap(self.description(), caption, nodes)
        return [Heading(self.heading, 2, self.say("page.map")), picture]

    def _node(self, node: int) -> MapNode:
        tree, sizes = self.findings.outline.tree, self.findings.node_sizes
        tone: Tone = "accent" if self.findings.is_mapped_by_level else int(tree.predictions[node])
        answer = self.answer(node) if node else ""
        share = float(sizes[node] / (sizes[0] or 1.0))
        card = self.card(node)
        return MapNode(int(tree.parents[node]), answer, card, "grey" if card.asks else tone, share)

    @property
    def heading(self) -> str:
        tree = self.findings.outline.tree
        if len(tree) == 1:
            return self.say("map.heading_none")
        return self.say("map.heading", column=self.wording.column(int(tree.asks[0])))

    @property
    def caption(self) -> str:
        findings, sentences = self.findings, [self.say("map.start")]
        if not self.is_bad_news:  # its page one has none
            sentences.append(self.say("map.letters"))
        if self.level(findings.branches[0]) is not None:
            key = "map.right" if findings.has_many_verdicts else "map.level"
            sentences.append(self.say(key, measure=self.measure))
        if findings.is_mapped_by_level:
            sentences += [self.say("map.colour_number"), self._only_verdict]
        else:
            key = "map.colour_short" if findings.outline.is_folded else "map.colour_class"
            sentences += [self.say(key), self._first_but_not_flagged]
        return " ".join(filter(None, sentences))

    @property
    def _only_verdict(self) -> str:
        """Which no colour then shows. A stand-in's would not be the model's."""
        findings, tree = self.findings, self.findings.outline.tree
        if findings.focus is None or findings.subject or findings.outline.is_folded:
            return ""
        return self.say("map.one_verdict", outcome=self.wording.outcome(tree.predictions[-1]))

    @property
    def _first_but_not_flagged(self) -> str:
        """Their colour would otherwise seem to gainsay page one's advice."""
        findings, first = self.findings, self.priority
        if first is None or not self.wording.on_page or (self.spotlit and self.spotlit.is_low):
            return ""
        verdicts = findings.outline.tree.predictions
        letters = [
            segment.letter
            for segment in clearly_raised(first, findings)
            if is_above_all(segment, findings) and findings.focus not in verdicts[[*segment.leaves]]
        ]
        if not letters:
            return ""
        overall = percent(first.shown.actual / first.shown.cases)
        names = self.segment_names(letters)
        return self.say("map.not_flagged", segments=names, n=len(letters), overall=overall)

    @property
    def notes(self) -> list[str]:
        findings, notes = self.findings, []
        if findings.is_placeholder:
            return [self.say("text.needs_rows")]
        if findings.tree.origin.stands_in_for:
            notes.append(self.say("map.stand_in"))
        if findings.evidence.rounder_edges and self.wording.on_page and not self.is_bad_news:
            notes.append(self.say("map.exact_cuts"))
        if findings.outline.is_folded:
            notes.append(self.say("map.folded", all=len(findings.tree.leaves)))
        return notes + RulesPart(findings, self.wording).mark_note

    def description(self) -> str:
        """For readers who cannot see the picture."""
        n = len(self.findings.outline.tree.leaves)
        return self.say("map.description", heading=self.heading, n=n)

    def answer(self, node: int) -> str:
        tree = self.findings.outline.tree
        answer = tree.answer(node)
        if tree.schema.columns[answer.column].kind is not Kind.CATEGORY:
            return self.phrasing.answer(answer)
        broadest = max(tree.children[tree.parents[node]], key=lambda n: len(tree.answer(n).codes))
        return replace(self.phrasing, names_are_beside=node == broadest).answer(answer)

    def card(self, node: int) -> CardText:
        tree = self.findings.outline.tree
        if not tree.children[node]:
            return self.verdict_card(node)
        asked = int(tree.asks[node])
        column, unit = self.wording.column(asked), self.wording.unit_word(asked)
        question = self.say("map.question", column=f"{column} ({unit})" if unit else column)
        return CardText(question, "", self._size(node), asks=True)

    def verdict_card(self, node: int) -> CardText:
        """With a focus, the figure is always its rate, and the colour gives the verdict."""
        findings = self.findings
        group, level = findings.branches[node], self.level(findings.branches[node])
        segment = self._segments.get(node)
        title = self.name(group) if segment else self.say("group.holds_many", n=group.holds)
        details = self._size(node)
        if findings.has_many_verdicts or (level is None and findings.schema.classes):
            title, details = capitalised(self.wording.label(group.prediction)), (title, *details)
        elif group.prediction == findings.focus:
            details = (*details, self.say("map.flagged"))
        figure = "" if level is None else self.wording.level(level)
        card = CardText(title, figure, details, hides_groups=group.holds > 1)
        return replace(card, mark=segment.letter, mark_tone=self.tone(segment)) if segment else card

    @cached_property
    def _segments(self) -> dict[int, Segment]:
        return {leaf: segment for segment in self.findings.segments for leaf in segment.leaves}

    def _size(self, node: int) -> tuple[str, ...]:
        group = self.findings.branches[node]
        cases = record.cases if (record := self.findings.counted(group)) else group.cases
        return () if cases is None else (self.wording.count(cases),)

    def scale_end(self, node: int) -> str:
        level = self.level(self.findings.branches[node])
        if level is not None and self.findings.focus is not None:
            return self.say("noun.answer", target=self.measure, label=percent(level))
        amount = self.measure if level is None else self.wording.amount(level)
        return self.say("noun.answer", target=self.wording.target, label=amount)
