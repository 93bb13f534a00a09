"""The top of page one: the question, and the finding in a line that can be repeated."""

import re
from functools import cached_property

from explainer.findings.priority import Priority, more_often_than_not
from explainer.findings.signs import lacking_a_sign, main_signs
from explainer.findings.spotlight import Spotlight, is_mostly_blank, leaves_out_many
from explainer.model.conditions import Condition
from explainer.words import english, verbs
from explainer.words.numbers import percent
from explainer.words.part import Part
from explainer.words.proportions import degree, multiple, proportion
from explainer.words.who import as_a_sign
from explainer.words.wording import breadth, one_line

LONGEST_HEADLINES = 110, 135  # letters: two lines, and three
SIGNS_NAMED = 2, 3, 1  # in order of preference
MAIN_SHARE, LEVEL = 0.5, 0.8
NEARLY_ALL_RIGHT = 0.25  # of a guess's mistakes


class HeadlinePart(Part):
    @property
    def title(self) -> str:
        return one_line(self.wording.config.title or self._question)

    @property
    def _question(self) -> str:
        focus = self.findings.focus
        if focus is not None and self.wording.config.happened:
            return self.say("opening.question_happened")
        if self._subject == self.say("noun.the_outcome"):
            return self.say("opening.plain_question")
        return self.say("opening.question", subject=self._subject)

    @property
    def _subject(self) -> str:
        findings = self.findings
        # With no rows and no tree, nothing tells which class is the rarer.
        if (
            focus := findings.chosen_focus if findings.is_placeholder else findings.focus
        ) is not None:
            return self.wording.outcome(focus)
        is_unnamed = self.wording.target == self.say("noun.outcome")
        return self.say("noun.the_outcome") if is_unnamed else self.wording.target

    @property
    def predicted(self) -> str:
        if self.wording.phrase_quotes_the_label:
            return self.wording.target
        if self.findings.focus is not None and self.wording.config.happened:
            return self.say("opening.which")
        return self._subject

    @cached_property
    def headline(self) -> str:
        findings, own = self.findings, self.wording.config.headline
        if own:
            return one_line(own)
        if len(findings.tree) == 1 and findings.subject is None:
            return self.say("headline.no_questions")
        if self.has_failed:
            key = "unreliable" if self.is_a_mere_guess else "unproven"
            key = "worse" if self.is_worse_than_a_guess else key
            return self.say(f"headline.{key}", subject=self.predicted)
        if leak := self.caution("leak"):
            return self.say("headline.leak", columns=self.wording.columns(leak.items, 2))
        if self.only_sorts_numbers:
            return self.say("headline.only_sorts", target=self._subject)
        if self.barely_tells_classes:
            return self.say("headline.barely", subject=self.predicted)
        if self.no_segment_held:
            return self.say("headline.none_held")
        found = self.spotlit if self.priority else None
        if found and is_mostly_blank(findings, found) and found.conditions[0].edges:
            return self.say("headline.blanks", column=self.plain_names([found.column]))
        if (first := self.priority) and first.is_a_sliver and self._is_spotlit(first):
            share = percent(first.shown.caught / first.shown.actual)
            return self.say("headline.sliver", share=share, those=self.those)
        finding = self._finding()
        if finding and self.is_unconfirmed:
            return self.say("headline.unconfirmed", finding=finding)
        return finding or self._leaning()

    def _is_spotlit(self, first: Priority) -> bool:
        return self.spotlit is None or self.spotlit.segments == first.segments

    @property
    def is_about_the_spotlight(self) -> bool:
        if self.spotlit is None or not self.headline.startswith(self._finding()):
            return False
        return not (self.findings.has_many_verdicts and self._tells_all_apart)

    @property
    def _tells_all_apart(self) -> bool:
        """Among many classes, that is more of a finding than where one of them is."""
        test = self.findings.on_new
        return bool(
            test and test.is_conclusive and test.error <= NEARLY_ALL_RIGHT * test.baseline_error
        )

    def _finding(self) -> str:
        if self.findings.has_many_verdicts:
            return self._among_classes()
        if self.findings.schema.is_regression:
            return self._about_a_number(self.spotlit) if self.spotlit else self._range()
        if self.spotlit and self.spotlit.conditions:
            return self._likelier(self.spotlit, self.name_of(self.spotlit))
        if first := self.priority:
            return self._by_their_signs(first) or self._kinds(first)
        return ""

    @property
    def _done(self) -> str | None:
        """The outcome, as it follows "likely"."""
        happened = one_line(self.wording.config.happened or "")
        return verbs.infinitive(happened) if self.wording.config.lang == "en" else happened

    def _likelier(self, found: Spotlight, whom: str, is_one: bool = False) -> str:
        """In words that are true of both samples. The figures follow in the lead."""
        times = multiple(self.wording, found.samples)
        high = found.turned if found.is_low else found
        values = {
            "who": whom,
            "times": times,
            "degree": degree(self.wording, high.samples),
            "n": 2 - is_one,
        }
        if done := self._done:
            key = "headline.less_likely" if found.is_low else "headline.likelier"
            return self.say("headline.likely_times" if times else key, done=done, **values)
        key = "headline.rate_lower" if found.is_low else "headline.rate_higher"
        return self.say("headline.rate_times" if times else key, name=self.measure, **values)

    def _by_their_signs(self, first: Priority) -> str:
        """For segments that have no short name. The table under it has their conditions."""
        if self.spotlit is None:
            return ""
        options = [
            self._with_signs(first, self.spotlit, most, allows_bare_names)
            for allows_bare_names in (False, not self._is_usual_in_each(first))
            for most in SIGNS_NAMED
        ]
        # A third line is better than a headline that names nobody.
        fitting = (text for room in LONGEST_HEADLINES for text in options if breadth(text) <= room)
        return next(filter(None, fitting), "")

    def _with_signs(
        self, first: Priority, found: Spotlight, most: int, allows_bare_names: bool
    ) -> str:
        """A bare name says less than a side of it, and less than "more often than not"."""
        by_column = main_signs(self.findings, first.segments, most)
        sides = {column: self._side(found, own) for column, own in by_column.items()}
        is_either = bool(lacking_a_sign(first.segments, by_column))
        if not sides or not (all(sides.values()) or (allows_bare_names and not is_either)):
            return ""
        names = [side or self.plain_names([column]) for column, side in sides.items()]
        signs = self.wording.listed(names, "or" if is_either else "and")
        key = "headline.signs" if self._done else "headline.signs_of_rate"
        how_much = degree(self.wording, found.samples)
        return self.say(key, signs=signs, degree=how_much, done=self._done, name=self.measure)

    def _side(self, found: Spotlight, conditions: list[Condition]) -> str:
        """Empty unless every segment that a column marks has the same side of it."""
        is_narrow = all(leaves_out_many(self.findings, found, each) for each in conditions)
        sides = {as_a_sign(self.phrasing_of_rows, each, is_narrow) for each in conditions}
        return sides.pop() if len(sides) == 1 else ""

    def _is_usual_in_each(self, first: Priority) -> bool:
        return bool(self.wording.config.happened) and more_often_than_not(first, self.findings)

    def _kinds(self, first: Priority) -> str:
        count = len(first.segments)
        samples = list(filter(None, (first.shown, first.tested)))
        share = proportion(self.wording, [each.caught / each.actual for each in samples])
        kinds = self.say("headline.kinds", n=count, number=self.wording.spelled(count))
        if self._is_usual_in_each(first):
            deed = one_line(self.wording.config.happened)
            deed = re.sub("^were ", "was ", deed) if count == 1 else deed
            return self.say("headline.mostly", kinds=kinds, deed=deed)
        if self.spotlit and not (share and first.is_concentrated):
            return self._likelier(self.spotlit, kinds, is_one=count == 1)
        share = share or percent(first.shown.caught / first.shown.actual)
        return self.say("headline.account_for", kinds=kinds, share=share, those=self.those, n=count)

    def _about_a_number(self, found: Spotlight) -> str:
        wording = self.wording
        values: dict[str, object] = {
            "target": wording.target,
            "who": self.name_of(found),
        }
        values["n"] = 2 if english.is_plural(wording.target) else 1
        way = "long" if english.comparative(wording.target, True, False) == "longer" else "high"
        if self.has_a_true_zero and (times := multiple(wording, found.samples)):
            return self.say(f"headline.times_as_{way}", times=times, **values)
        # Of the figures as they are printed, so that a reader's subtraction agrees.
        gap = wording.rounded(found.shown.level) - wording.rounded(found.shown.rest)
        way = {"long": "short", "high": "low"}[way] if found.is_low else way
        return self.say(f"headline.{way}er", gap=wording.difference(abs(gap)), **values)

    def _among_classes(self) -> str:
        test, found = self.findings.on_new, self.spotlit
        if found and found.subject is not None and not self._tells_all_apart:
            is_usual = all(each.level > 0.5 for each in found.samples)
            return self.say(
                "headline.usual_class" if is_usual else "headline.commoner_class",
                outcome=self.wording.outcome(found.subject).replace(
                    f"{self.wording.target} = ", ""
                ),
                target=self.wording.target,
                who=self.name_of(found),
            )
        if not (test and test.is_conclusive):
            return ""
        if test.score < 0.5:
            score, guess = map(percent, (test.score, test.baseline_score))
            return self.say(
                "headline.beats_a_guess", target=self._subject, score=score, guess=guess
            )
        leading = self.findings.importance[self._main].sum()
        return self.say(
            "headline.classes" if leading >= MAIN_SHARE else "headline.classes_many",
            target=self._subject,
            score=percent(test.score),
            columns=self.plain_names(self._main),
            n=len(self._main),
        )

    def _leaning(self) -> str:
        if not self.findings.ranked_columns:
            return self.say("headline.no_pattern")
        return self.say("headline.leans", columns=self.plain_names(self._main))

    @property
    def _main(self) -> list[int]:
        """The first, the second unless that is far behind, and a third that is level with it."""
        ranked, shares = self.findings.ranked_columns[:3], self.findings.importance
        main = [c for c in ranked[:2] if shares[c] >= shares[ranked[0]] / 3]
        is_level = len(ranked) > len(main) == 2 and shares[ranked[2]] >= LEVEL * shares[main[1]]
        return ranked if is_level else main

    def _range(self) -> str:
        findings, segments = self.findings, self.findings.segments
        top, bottom = segments[0].group, segments[-1].group
        high, low = self.level(top), self.level(bottom)
        if high is None or low is None or high <= low:
            return ""
        tested = [findings.shown_level(group.new, None) for group in (top, bottom)]
        if tested[0] is not None and tested[1] is not None and tested[0] <= tested[1]:
            return ""
        amount, target = self.wording.amount, self.wording.target
        values = {"target": target, "low": amount(low), "high": amount(high)}
        if findings.counted(findings.branches[0]) is None:  # they may be medians, or weighted
            return self.say("headline.predicted", **values)
        if not self._main:
            return ""
        return self.say("headline.range", columns=self.plain_names(self._main), **values)
