"""The sender's past-tense phrase, such as "left", in the other forms that a sentence needs."""

import re

BRIEF = 16  # letters: its opposite then still fits a card of the map
_IRREGULAR = {
    "were": "be", "was": "be", "had": "have", "went": "go", "saw": "see", "took": "take",
    "gave": "give", "came": "come", "became": "become", "broke": "break", "chose": "choose",
    "fell": "fall", "ran": "run", "drove": "drive", "withdrew": "withdraw", "ate": "eat",
    "left": "leave", "bought": "buy", "paid": "pay", "repaid": "repay", "lost": "lose",
    "won": "win", "quit": "quit", "made": "make", "sold": "sell", "kept": "keep", "held": "hold",
    "said": "say", "spent": "spend", "flew": "fly", "got": "get", "found": "find", "met": "meet",
    "sent": "send", "drank": "drink", "agreed": "agree", "rode": "ride",
}  # fmt: skip
# Spelling alone cannot undo "-ed": compare "arrived" with "defaulted".
_REGULAR = (
    "abandon|accept|answer|apply|arrive|attend|book|call|cancel|change|churn|claim|click|close"
    "|collect|commit|complain|complete|convert|crash|default|develop|die|donate|drop|end|enrol"
    "|enroll|exit|fail|finish|graduate|join|lapse|miss|move|need|open|order|own|pass|purchase"
    "|qualify|receive|recover|register|relapse|renew|reoffend|report|resign|respond|retire|return|sign"
    "|smoke|stay|stop|subscribe|succeed|survive|switch|tip|upgrade|use|visit|volunteer|vote|work"
)
_NEVER_ADJECTIVES = (
    "attended", "took", "joined", "received", "visited", "had", "went", "saw", "claimed", "chose",
    "gave",
)  # fmt: skip
_UNDONE = "un(insured|married|paid|successful|vaccinated|resolved|sold)"  # has only one opposite
_ENDS_IN_ED = r"\w+[^\We]ed"
_JOINED = re.compile(r"\b(and|or)\b(?! (more|less|fewer|better|worse|higher|lower|later|over)\b)")
_NEGATIVE = re.compile(r"\b(not?|never)\b|n[’']t")


def _plain_form(verb: str) -> str | None:
    if verb in _IRREGULAR or not verb.endswith("ed"):
        return _IRREGULAR.get(verb)
    stems = verb[:-1], verb[:-2], verb[:-3], f"{verb[:-3]}y"
    made = (stem for stem in stems if re.fullmatch(_REGULAR, stem))
    return next((stem for stem in made if stem != verb[:-3] or verb[-3] == verb[-4]), None)


def is_a_deed(phrase: str) -> bool:
    """As "paid late in April" is, of whoever did it. "Left eye" and "used car" are not."""
    verb, _, rest = phrase.partition(" ")
    is_active = re.match(r"(late|early|last|before|an?|the|their|up)\b", rest)
    if verb in ("was", "were") or _NEGATIVE.search(rest) or _JOINED.search(rest):
        return False
    return bool((is_active or (rest and verb in _NEVER_ADJECTIVES)) and _plain_form(verb))


def negated(deed: str) -> str:
    verb, space, rest = deed.partition(" ")
    return f"did not {_plain_form(verb)}{space}{rest}"


def is_past(phrase: str) -> bool:
    return _plain_form(phrase.partition(" ")[0]) is not None


def stand_in_for(phrase: str) -> str | None:
    """As in "those who did". None for a negative phrase, of which that would be unclear."""
    verb = phrase.partition(" ")[0]
    if _NEGATIVE.search(phrase) or not (is_past(phrase) or re.fullmatch(_ENDS_IN_ED, verb)):
        return None
    return "were" if verb in ("was", "were") else "did"


def infinitive(phrase: str) -> str | None:
    """As it follows "likely". None for a verb that we do not know."""
    verb, space, rest = phrase.partition(" ")
    if _JOINED.search(rest):
        return None
    if found := re.fullmatch(r"(did|were) not (.+)", phrase):
        return f"not to {'be ' if verb == 'were' else ''}{found[2]}"
    if re.search(r"\b(not|never)\b", rest):
        return None
    if plain := _plain_form(verb):
        return f"to {plain}{space}{rest}"
    return f"to have {phrase}" if re.fullmatch(_ENDS_IN_ED, verb) else None


def opposite(phrase: str) -> str | None:
    """What the other cases did. None where the phrase is negative in a way that we can't undo."""
    if _JOINED.search(phrase):
        return None if _NEGATIVE.search(phrase) else "did not"
    if found := re.fullmatch(r"(did|were|was) not (.+)", phrase):
        return f"{found[1]} {found[2]}"
    if (found := re.fullmatch(r"had no (.+)", phrase)) and not _NEGATIVE.search(found[1]):
        return f"had {found[1]}"
    if _NEGATIVE.search(phrase):
        return None
    verb, _, rest = phrase.partition(" ")
    if verb in ("were", "was") and re.fullmatch(_UNDONE, rest):
        return f"{verb} {rest.removeprefix('un')}"
    if verb in ("were", "was") and rest:
        return f"{verb} not {rest}"
    return negated(phrase) if is_past(phrase) and len(phrase) <= BRIEF else "did not"
