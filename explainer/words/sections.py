"""The report: its sections, in the sender's order."""

from collections.abc import Callable
from datetime import date

from explainer.findings.summary import Findings
from explainer.words.appendix import AppendixPart
from explainer.words.blocks import Block, Paragraph, Section
from explainer.words.by_group import ByGroupPart
from explainer.words.challengers import ChallengersPart
from explainer.words.decision_map import MapPart
from explainer.words.drivers import DriversPart
from explainer.words.lines import LinesPart
from explainer.words.opening import OpeningPart
from explainer.words.part import Part
from explainer.words.rules import RulesPart
from explainer.words.second_opinion import SecondOpinionPart
from explainer.words.trust import TrustPart
from explainer.words.wording import Wording

DECIDING = ("line", "by", "challengers")  # each is there only if it was asked for
MAIN = ("answer", "drivers", "trust", *DECIDING)
WORKINGS = ("map", "rules", "equation")  # the annex, unless the sender chose the sections
AS_FINDINGS = ("rules", "map", "drivers")  # a reader could take these for facts about the cases


def report_sections(
    findings: Findings, wording: Wording, today: date, with_contrasts: bool
) -> tuple[Section, ...]:
    has_failed = Part(findings, wording).is_bad_news
    annex = () if wording.config.sections else _annex(findings, wording, has_failed)
    names = wording.config.sections or (*(n for n in MAIN if n not in annex), *annex, "appendix")
    has_map = len(findings.outline.tree) > 1
    remarks_come_last = has_map and "appendix" in names
    shows_groups = has_map and bool({"map", "rules"}.intersection(names))
    both = findings, wording
    trust = TrustPart(*both)
    remarks = trust.remarks(shows_groups)
    makers: dict[str, Callable[[], list[Block]]] = {
        "answer": lambda: OpeningPart(*both).blocks(with_contrasts),
        "rules": RulesPart(*both).blocks,
        "map": MapPart(*both).blocks,
        "drivers": DriversPart(*both).blocks,
        "trust": lambda: trust.blocks("answer" not in names, [] if remarks_come_last else remarks),
        "line": LinesPart(*both).blocks,
        "by": ByGroupPart(*both).blocks,
        "challengers": ChallengersPart(*both).blocks,
        "equation": SecondOpinionPart(*both).blocks,
        "appendix": lambda: AppendixPart(*both).blocks(
            today, trust.keep_in_mind(remarks if remarks_come_last else [])
        ),
    }
    empty = set() if has_map else {"rules", "map"}
    if findings.is_placeholder and "answer" in names:
        empty |= {"drivers", "trust"}  # page one has all that the file alone can tell
    sections = []
    for name in names:
        if name not in empty and (blocks := makers[name]()):
            if has_failed and name in AS_FINDINGS:
                blocks.insert(1, Paragraph("", opening=wording.say("page.not_to_be_used")))
            is_the_evidence = has_failed and name == "trust" and names[:2] == ("answer", "trust")
            sections.append(Section(name, tuple(blocks), name in annex, is_the_evidence))
    return tuple(sections)


def _annex(findings: Findings, wording: Wording, has_failed: bool) -> tuple[str, ...]:
    workings = ("equation", "map", "rules") if findings.is_equation else WORKINGS
    if LinesPart(findings, wording).repeats_page_one:
        return (*workings, "line")
    if has_failed:
        return ("drivers", *workings)
    # Page one gives the verdict. The counts of hits and misses are findings only if they cost.
    if wording.config.costs or findings.is_placeholder or findings.schema.is_regression:
        return workings
    return (*workings, "trust")
