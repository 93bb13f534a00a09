"""The equation beside the rules, and which does better."""

from itertools import accumulate

from explainer.findings.cautions import FEWEST_CAUGHT, STRONG_LEAD
from explainer.findings.groups import SMALL_GROUP
from explainer.model.evidence import Contest
from explainer.words.blocks import Block, Heading, Paragraph, SideBySide, notes
from explainer.words.equation import EquationPart
from explainer.words.numbers import per_hundred
from explainer.words.part import Part
from explainer.words.rules import RulesPart
from explainer.words.segments import SegmentsPart
from explainer.words.trust import TrustPart

MOST_CONDITIONS_BESIDE = 9
NEAR_A_GUESS = 0.25  # of a guess's error
MUCH_BETTER, HARDLY_BETTER = 0.1, 0.04  # of the model's own error


class SecondOpinionPart(Part):
    def blocks(self) -> list[Block]:
        findings = self.findings
        if findings.equation is None:
            return []
        equation = EquationPart(findings, self.wording)
        eyebrow = self.say("page.equation" if findings.is_equation else "page.second")
        blocks: list[Block] = [Heading(self._heading, 2, eyebrow), Paragraph(self._introduction)]
        own, rival = self._scores()
        if len(findings.outline.tree) == 1:
            return [*blocks, *equation.formula(), *equation.effects()]
        title = Heading(self.say(f"second.equation_{self.wording.task}"), 3)
        if findings.is_equation:
            sides = (title, *own, *equation.formula()), self._rules(rival)
        else:
            sides = self._rules(own), (title, *rival, *equation.formula())
        return [*blocks, SideBySide(sides, in_panels=True), *equation.effects()]

    def _lead(self, contest: Contest) -> float:
        """Of the model over its second opinion."""
        gap = contest.tree - contest.other
        return -gap if self.findings.schema.is_regression else gap

    @property
    def _names(self) -> dict[str, str]:
        rival = "second.a_tree" if self.findings.is_equation else "second.an_equation"
        return {"rival": self.say(rival), "where": self.where(bool(self.findings.on_new))}

    @property
    def _heading(self) -> str:
        if (contest := self.findings.contest) is None or self._is_unfair:
            return self.say("second.own" if self.findings.is_equation else "second.heading")
        if self._both_fail:
            return self.say("second.neither", **self._names)
        lead = self._lead(contest)
        error = contest.tree if self.findings.schema.is_regression else 1 - contest.tree
        if contest.margin < abs(lead) < HARDLY_BETTER * error:
            return self.say("second.alike", **self._names)
        winner = "tie" if abs(lead) <= contest.margin else "model" if lead > 0 else "rival"
        return self.say(f"second.{winner}_wins", **self._names)

    @property
    def _both_fail(self) -> bool:
        """Beating a model that is worse than a guess is no recommendation."""
        contest, test = self.findings.contest, self.findings.on_new
        if not (self.has_failed and contest and test):
            return False
        lead = contest.other - test.baseline_score
        return (
            -lead if self.findings.schema.is_regression else lead
        ) <= STRONG_LEAD * test.baseline_error

    @property
    def _is_unfair(self) -> bool:
        """The share of right verdicts says nothing of a model that flags next to none, and among
        many classes a weighted model aims at another score than an unweighted one."""
        findings, best = self.findings, self.findings.performance
        if best and findings.focus is not None and self.verdict == "ranks_only":
            found = best.detection(findings.focus)
            return found.flagged < SMALL_GROUP or found.caught < FEWEST_CAUGHT * found.actual
        origin, subject = findings.tree.origin, findings.subject
        is_weighted = subject.weighted if subject else origin.weighted or origin.resampled
        return len(findings.schema.classes) > 2 and is_weighted

    @property
    def _is_near_a_guess(self) -> bool:
        """As the share of right verdicts is for a rare outcome, however useful the model."""
        best = self.findings.performance
        is_of_classes = best is not None and not self.findings.schema.is_regression
        return bool(best and is_of_classes and best.lead < NEAR_A_GUESS * best.baseline_error)

    def better_rival(self) -> str:
        """For page one, where the second opinion is much the better on a test."""
        contest, is_number = self.findings.contest, self.findings.schema.is_regression
        if contest is None or not self.findings.on_new or self._is_unfair:
            return ""
        error = contest.tree if is_number else 1 - contest.tree
        if -self._lead(contest) <= max(contest.margin, MUCH_BETTER * error):
            return ""
        if self._both_fail:
            return ""
        own, other = self.scores(contest.tree, contest.other)
        key = f"second.better_{self.wording.task}"
        return self.say(key, rival=self._names["rival"], own=own, other=other)

    @property
    def _introduction(self) -> str:
        findings = self.findings
        sentences = [self.say(f"second.about_{self.wording.task}")]
        if (contest := findings.contest) and (best := findings.performance) and not self._is_unfair:
            if contest.is_matched:
                sentences.append(self.say("second.matched"))
            show = self.wording.difference if findings.schema.is_regression else per_hundred
            key = f"second.agree_{self.wording.task}"
            sentences.append(self.say(key, agreement=show(contest.agreement), **self._names))
            if self.is_bad_news or self._is_near_a_guess:  # else a large score looks a good one
                sentences.append(TrustPart(findings, self.wording).score_sentence())
            if contest.cases < best.cases:
                key = "second.fewer_sampled" if findings.evidence.samplings else "second.fewer"
                sentences.append(self.say(key, n=contest.cases))
        return " ".join(sentences)

    def _scores(self) -> tuple[list[Block], list[Block]]:
        """Of the model, and of its second opinion."""
        findings, contest = self.findings, self.findings.contest
        if contest is None or contest.cases < findings.fewest_shown or self._is_unfair:
            return [], []
        unit = "" if findings.schema.is_regression else "%"
        population = self.say("noun.new" if findings.on_new else "noun.past")
        meaning = whole = self.say(f"second.score_{self.wording.task}", population=population)
        if not findings.is_equation and (findings.subject or not findings.rules_fit_a_page):
            whole = self.say("second.full_score", meaning=meaning)
        own, other = self.scores(contest.tree, contest.other)
        return [Paragraph(whole, opening=own + unit)], [Paragraph(meaning, opening=other + unit)]

    def _rules(self, score: list[Block]) -> tuple[Block, ...]:
        part = RulesPart(self.findings, self.wording)
        used = accumulate(len(rule.conditions) for rule in part.rules)
        shown = part.rules[: max(1, sum(count <= MOST_CONDITIONS_BESIDE for count in used))]
        hidden = len(part.rules) - len(shown)
        if hidden and self.findings.schema.classes:
            hidden -= 1  # "otherwise" is not counted as a rule
        key = "second.tree_name" if self.findings.rules_fit_a_page else "second.tree_name_short"
        more = notes(self.say("second.more_rules", n=hidden) if hidden else "")
        words = (w for rule in shown for w in self.wording.verdict(rule.prediction).split())
        table = part.table(shown, min(max(30, 3 * max(map(len, words), default=0)), 45))
        # One rule for all, or the first few of a number's many, tell less than the segments do.
        if len(part.rules) == 1 or (hidden and self.findings.schema.is_regression):
            segments = SegmentsPart(self.findings, self.wording)
            if self.level(self.findings.branches[0]) is not None:
                key, table, more = "second.tree_name_short", segments.as_rules(), []
        if score and self.findings.subject and not self.findings.is_equation:
            key, score = "second.model_name", [*score, *notes(self.say("second.stand_in_rules"))]
        return Heading(self.say(key), 3), *score, table, *more
