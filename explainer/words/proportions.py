"""Figures as people say them, in words that are true of every sample: "about half", "twice"."""

from collections.abc import Sequence
from math import floor

from explainer.findings.spotlight import WIDE_GAP, Gap
from explainer.words.wording import Wording

NEAR, FAR_OVER = 0.045, 0.1  # from a fraction
MOST_TIMES, ABOUT = 10, 0.1
FRACTIONS = {"third": 1 / 3, "half": 1 / 2, "two_thirds": 2 / 3, "three_quarters": 3 / 4}


def proportion(wording: Wording, shares: Sequence[float]) -> str:
    """Empty if they are too small, or too far apart, for any of our words."""
    for name, fraction in FRACTIONS.items():
        is_borne_out = all(-NEAR <= share - fraction <= 2 * NEAR for share in shares)
        if abs(shares[0] - fraction) <= NEAR and is_borne_out:
            return wording.say("proportion.about", part=wording.say(f"proportion.{name}"))
    below = [name for name, fraction in FRACTIONS.items() if fraction < min(shares)]
    if not below:
        return ""
    if shares[0] - FRACTIONS[below[-1]] > FAR_OVER:  # it would look like a slip beside the figure
        return wording.say("proportion.most") if min(shares) > 1 / 2 else ""
    return wording.say("proportion.over", part=wording.say(f"proportion.{below[-1]}"))


def multiple(wording: Wording, gaps: Sequence[Gap]) -> str:
    """Empty if it is not even about twice, or would look like a slip beside the first's figures."""
    if any(each.rest <= 0 for each in gaps):
        return ""
    ratios = [each.ratio for each in gaps]
    if ratios[0] < 1:
        return _as_a_half(wording, ratios)
    nearest, fewest = round(ratios[0]), floor(min(ratios))
    if 2 <= nearest <= MOST_TIMES and all(abs(r - nearest) <= ABOUT * nearest for r in ratios):
        return wording.say("headline.about", times=_times(wording, nearest))
    times = min(fewest, MOST_TIMES)
    is_near = ratios[0] < (2 * MOST_TIMES if times == MOST_TIMES else times + 1)
    if times < 2 or not is_near:
        return ""
    key = "headline.more_than" if min(ratios) > times else "headline.at_least"
    return wording.say(key, times=_times(wording, times))


def _as_a_half(wording: Wording, ratios: Sequence[float]) -> str:
    if all(abs(ratio - 0.5) <= ABOUT / 2 for ratio in ratios):
        return wording.say("headline.about_half")
    return wording.say("headline.under_half") if max(ratios) < 0.5 and ratios[0] > 1 / 3 else ""


def _times(wording: Wording, count: int) -> str:
    key = "headline.twice" if count == 2 else "headline.times"
    return wording.say(key, number=wording.spelled(count))


def degree(wording: Wording, gaps: Sequence[Gap]) -> str:
    """What goes before "more likely", if anything."""
    if all(each.ratio >= 2 for each in gaps):
        return wording.say("headline.far")
    return wording.say("headline.much") if all(each.size >= WIDE_GAP for each in gaps) else ""
