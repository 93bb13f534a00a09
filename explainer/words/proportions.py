"""A share as people say it: "about half", "over two thirds"."""

from collections.abc import Sequence

from explainer.words.wording import Wording

NEAR = 0.045
FRACTIONS = {"third": 1 / 3, "half": 1 / 2, "two_thirds": 2 / 3, "three_quarters": 3 / 4}


def proportion(wording: Wording, shares: Sequence[float]) -> str:
    """True of every one of the shares; empty if they are too small for any of our words."""
    for name, fraction in FRACTIONS.items():
        if all(abs(share - fraction) <= NEAR for share in shares):
            return wording.say("proportion.about", part=wording.say(f"proportion.{name}"))
    below = [name for name, fraction in FRACTIONS.items() if fraction < min(shares)]
    if not below:
        return ""
    return wording.say("proportion.over", part=wording.say(f"proportion.{below[-1]}"))
