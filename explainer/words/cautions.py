"""Warnings in plain words."""

from explainer.findings.cautions import Caution, skill, small_groups
from explainer.findings.groups import SMALL_GROUP
from explainer.findings.performance import Performance
from explainer.findings.shifts import drift, shift_in
from explainer.words.blocks import Paragraph
from explainer.words.feed_faults import fault_heading, fault_text
from explainer.words.numbers import per_hundred, percent
from explainer.words.part import Part
from explainer.words.preparation import doubt_heading, doubt_text
from explainer.words.wording import one_line

MOST_GROUPS_NAMED = 3


class CautionsPart(Part):
    def paragraph(self, caution: Caution) -> Paragraph:
        return Paragraph(self.text(caution), opening=self.heading(caution))

    def sentence(self, caution: Caution) -> str:
        return f"{self.heading(caution)} {self.text(caution)}"

    def heading(self, caution: Caution) -> str:
        best, past = self.findings.performance, self.findings.on_familiar
        if caution.doubt and (fault := caution.doubt.fault):
            return self.say("fault.in_test", why=fault_heading(self.wording, fault))
        if caution.doubt:
            return doubt_heading(self.wording, caution.doubt)
        if caution.kind == "no_better_than_guessing" and self.is_worse_than_a_guess:
            return self.say("caution.worse")
        if caution.kind == "no_better_than_guessing" and not self.is_a_mere_guess:
            return self.say("caution.barely_better")
        if caution.kind == "overfit" and self.findings.subject:
            return self.say("caution.close_fit")
        if caution.kind == "overfit" and best and past and past.error > best.error / 4:
            return self.say("caution.partly_overfit")
        return self.say(f"caution.{caution.kind}")

    def text(self, caution: Caution) -> str:
        wording, findings, key = self.wording, self.findings, f"why_doubt.{caution.kind}"
        if caution.doubt and (fault := caution.doubt.fault):
            return f"{fault_text(wording, fault)} {self.say('fault.in_test_text')}"
        if caution.doubt:
            return doubt_text(wording, caution.doubt)
        match caution.kind:
            case "no_better_than_guessing" if self.is_worse_than_a_guess:
                return self.say("why_doubt.worse")
            case "leak" | "identifier":
                return self.say(key, columns=wording.columns(caution.items), n=len(caution.items))
            case "never_predicts":
                outcomes = list(dict.fromkeys(wording.outcome(c) for c in caution.items))
                return self.say(key, outcomes=wording.listed(outcomes, "or", 5))
            case "seldom_finds":
                found = list(map(self._seldom_found, caution.items[:MOST_GROUPS_NAMED]))
                return self.say(key, counts=wording.listed(found))
            case "fails_on_new_cases":
                return self._failing(caution.items)
            case "small_groups":
                count, share = small_groups(findings)
                groups = len(findings.tree.leaves)
                return self.say(key, n=count, all=groups, few=SMALL_GROUP, share=percent(share))
            case "unstable":
                changed = percent(1 - (findings.evidence.first_question_kept or 0.0))
                column = wording.column(int(findings.tree.asks[0]))
                return self.say(key, column=column, share=changed)
            case "not_tested" if findings.on_new:
                return self.say(f"{key}_few", n=findings.on_new.cases)
            case "not_tested":
                return self.say(f"{key}_seen" if findings.evidence.test_was_seen else key)
            case "weighted":
                how = "resampled" if findings.tree.origin.resampled else "weighted"
                has_counts = findings.past or findings.on_new
                counts = "why_doubt.real_counts" if has_counts else "why_doubt.no_counts"
                return f"{self.say(f'why_doubt.{how}')} {self.say(counts)}"
            case "overfit":
                return self._overfit()
            case "drift":
                return self._drift()
            case "weak":
                return self._weak()
            case "no_better_than_guessing":
                return self._guessing()
        return self._stand_in()

    def _seldom_found(self, position: int) -> str:
        assert self.findings.on_new
        found, outcome = self.findings.on_new.detection(position), self.wording.outcome(position)
        return self.say("why_doubt.found_of", outcome=outcome, n=found.caught, all=found.actual)

    def _failing(self, nodes: tuple[int, ...]) -> str:
        moves = []
        for group in (self.findings.branches[node] for node in nodes):
            shift = shift_in(group)
            assert shift
            before, after = self.wording.level(shift.before), self.wording.level(shift.after)
            moves.append(
                self.say(
                    "why_doubt.group_moved", name=self.badge(group), before=before, after=after
                )
            )
        listed = self.wording.listed(moves, most=MOST_GROUPS_NAMED + 1)
        return self.say("why_doubt.fails_on_new_cases", measure=self.measure, moves=listed)

    def _drift(self) -> str:
        shift = drift(self.findings)
        assert shift
        before, after = self.wording.level(shift.before), self.wording.level(shift.after)
        key = "why_doubt.drift_up" if shift.gap > 0 else "why_doubt.drift_down"
        return self.say(key, measure=self.measure, before=before, after=after)

    def _overfit(self) -> str:
        past, new = self.findings.on_familiar, self.findings.on_new
        assert past and new
        old_score, new_score = self.scores(past.score, new.score)
        key = f"why_doubt.overfit_{self.wording.task}"
        text = self.say(key, population=self.population(past), past=old_score, new=new_score)
        return f"{text} {self.say('why_doubt.close_fit')}" if self.findings.subject else text

    def _weak(self) -> str:
        best, focus = self.findings.performance, self.findings.focus
        assert best
        is_unproven = skill(best, focus) == "unproven"
        # A model that flags next to nobody is unproven however large the test is.
        if best.ranks_well(focus) and not (is_unproven and focus is None):
            return self.say(f"why_doubt.only_ranks_{self.wording.task}")
        if is_unproven:
            return self.say("why_doubt.small_test")
        return self.say("why_doubt.weak" if best.lead > 0 else "why_doubt.weak_flags")

    def _guessing(self) -> str:
        best, focus = self.findings.performance, self.findings.focus
        assert best
        if focus is not None and len(self.findings.schema.classes) == 2:
            found = best.detection(focus)
            if 0 < found.flagged < found.cases:
                return self.say("why_doubt.flags_by_luck")
        is_unproven = skill(best, focus) == "unproven" or best.lead > 0
        return self.say("why_doubt.lucky_lead" if is_unproven else "why_doubt.no_lead")

    @property
    def model_kind(self) -> str:
        """What the model is, where the tree only stands in for it."""
        subject = self.findings.subject
        name = one_line(self.findings.tree.origin.stands_in_for or "")
        if subject is None or (subject.kind != "linear" and not subject.trees):
            return self.say("kind.other", name=name)
        return self.say(f"kind.{subject.kind}", name=name, n=subject.trees)

    def _stand_in(self) -> str:
        findings, best = self.findings, self.findings.performance
        sentences = [self.say("why_doubt.stand_in", kind=self.model_kind)]
        if best and (contest := best.sample.original):
            show = self.wording.difference if findings.schema.is_regression else per_hundred
            key, where = f"why_doubt.stand_in_{self.wording.task}", self.where(best.is_new)
            sentences.append(self.say(key, where=where, agreement=show(contest.agreement)))
            sentences += self._flags_in_common(best)
        return " ".join(sentences)

    def _flags_in_common(self, best: Performance) -> list[str]:
        """Two that flag few cases agree on nearly all, whichever those are."""
        agreed, focus = best.answers.stand_in, self.findings.focus
        if not agreed or focus is None:
            return []
        if (flagged := int(agreed.cases[focus])) < self.findings.fewest_shown:
            return [self.say("why_doubt.stand_in_few")]
        both = int(agreed.totals[focus, focus])
        return [self.say("why_doubt.stand_in_focus", n=both, flagged=flagged)]
