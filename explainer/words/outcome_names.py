"""What an outcome's name says: whether it is an event, and whether people want more of it."""

import re
from collections.abc import Sequence
from typing import Literal

from explainer.model.schema import Label
from explainer.words.english import as_a_belonging, as_a_state
from explainer.words.verbs import is_a_deed, is_past, negated

Wish = Literal["fewer", "more", "found", "helped", "neither"]
LONGEST_PHRASE = 36  # letters: it heads a column

_UNWANTED = (
    r"churn\w*|attrition|exit\w*|default\w*|delinquen\w*|arrears|bad"
    r"|cancel\w*|late|delay\w*|fail\w*|defect\w*|faulty|bankrupt\w*|died|dead|death|fatal\w*"
    r"|stroke|readmi\w*|relapsed?|injur\w*|accident|dropout"
    r"|dropped out|arrested|underweight|reoffend\w*|abused?|complain\w*|lapsed?|no-show"
    r"|uninsured|unemployed|unpaid|overdue|absent|broke down"
    r"|smoked|smokers|(left|leave|quit|lost)(?=$| (us|the (company|bank|firm)|their job)\b)"
    r"|이탈\w*|연체\w*|부도\w*|사망\w*|불량\w*"
)
_WANTED = (
    r"bought|buy|purchas\w*|subscrib\w*|convert\w*|conversion|click\w*|respon(?:ded|se)|signed up"
    r"|renew\w*|repaid|donat\w*|gave(?! (up|birth))|won"
    r"|accepted|enrolled|booked|upgraded|stayed|paid"
    r"|구매\w*|가입\w*"
)
_HOPED_FOR = (
    r"surviv\w*|recovered|cured|healed|passed|graduated|promoted|satisfied|succeeded|completed"
    r"|immuni[sz]ed|vaccinated|attended|collected|employed|insured|on time|(found|got) (a job|work)"
    r"|생존\w*|합격\w*"
)
_MEDICAL = r"died|dead|deaths?|fatal\w*|stroke|injur\w*|underweight|사망\w*"
_SCREENED_FOR = (
    r"fraud\w*|spam|phishing|diabet\w*|disease|cancer|malignant|poisonous|사기|스팸|질환"
)
_GAINS = (
    r"sales|revenue|profit|(rice |wheat |corn |maize |milk )?yield|strength|participation( rate)?"
    r"|productivity|satisfaction|매출|이익|만족도"
)
_BURDENS = r"costs?|delays?|loss(es)?|defects|downtime|(delivery|wait(ing)?) time|비용|지연"
# Any other word could turn the meaning round, as in "lost sales" and "cost savings".
_HARMLESS = (
    r"((total|net|gross|average|unit|daily|weekly|monthly|annual|yearly|customer|crop|compressive"
    r"|arrival|departure|repair|medical|operating) )*"
)
_YES_AND_NO = ({"yes", "no"}, {"y", "n"}, {"true", "false"}, {"예", "아니오"}, {"예", "아니요"})
_NEGATED = re.compile(
    r"\b(not?|never|non|without|free|benign|avoid\w*|prevent\w*|stopped|quit \w+ing)\b"
    r"|n[’']t|않|없|아님|\b[미비]"
)
# Each as a whole: "all churn", "all deaths".
_NOUNS = {noun: noun for noun in ("churn", "attrition", "fraud", "spam", "diabetes")}
_NOUNS |= {noun: f"{noun}s" for noun in ("default", "death", "stroke", "purchase", "conversion")}
_HABITS = {"smoke": "smoked", "smokes": "smoked", "smoking": "smoked"}
_DEEDS = {
    "tip": "tipped", "vote": "voted", "respond": "responded", "click": "clicked", "buy": "bought",
    "subscribe": "subscribed", "renew": "renewed", "survive": "survived", "donate": "donated",
    "apply": "applied", "attend": "attended", "complain": "complained", "convert": "converted",
}  # fmt: skip
# What a case itself does, so that "35% died" is English. "35% approved" would say something else.
_OWN_DOING = (
    r"died|survived|exited|churned|defaulted|subscribed|converted|clicked|responded|purchased"
    r"|bought|passed|failed|relapsed|recovered|graduated|renewed|left|quit"
)


def wish(phrase: str, aim: str | None = None) -> Wish:
    """It only chooses how advice is put, and that is true whatever the reader wants."""
    by_name = _wish_by_name(phrase)
    if aim == "raise":
        return "more" if by_name == "more" or is_a_choice(phrase) else "helped"
    if aim == "lower":
        return "found" if by_name == "found" else "fewer"
    return by_name


def _wish_by_name(phrase: str) -> Wish:
    phrase = phrase.casefold()
    words: dict[Wish, str] = {
        "fewer": _UNWANTED,
        "more": _WANTED,
        "found": _SCREENED_FOR,
        "helped": _HOPED_FOR,
    }
    found = [kind for kind, pattern in words.items() if re.search(rf"\b({pattern})\b", phrase)]
    return found[0] if len(found) == 1 and not _NEGATED.search(phrase) else "neither"


def is_medical(phrase: str) -> bool:
    """Its signs are often found when it is too late to speak of prevention."""
    return bool(re.search(rf"\b({_MEDICAL})\b", phrase.casefold()))


def is_a_choice(phrase: str) -> bool:
    """One that a price or an offer could sway, whichever way the reader wants."""
    return bool(
        re.match(r"(chose|picked|opted|used|took|ordered|switched|joined|claimed) ", phrase)
    )


def adds_up(name: str) -> bool:
    """Over cases, as a cost does and a rate or a blood pressure does not."""
    amounts = r"costs?|delays?|loss(es)?|defects|(down)?time|spend(ing)?|charges|stay|비용|시간"
    return bool(re.search(rf"\b({amounts})$", name.casefold()))


def wish_for_an_amount(name: str, aim: str | None = None) -> Wish:
    """It sets which way a trial is to go, so only a name that can't mean the opposite counts."""
    if aim:
        return "more" if aim == "raise" else "fewer"
    if re.fullmatch(rf"{_HARMLESS}({_GAINS})", name.casefold()):
        return "more"
    return "fewer" if re.fullmatch(rf"{_HARMLESS}({_BURDENS})", name.casefold()) else "neither"


def yes_or_no(classes: Sequence[Label], or_numbers: bool) -> int | None:
    """The position of the yes, if the classes are a yes and a no."""
    labels = [str(label).casefold().removesuffix(".0") for label in classes]
    if set(labels) not in _YES_AND_NO and not (or_numbers and set(labels) == {"0", "1"}):
        return None
    return next(i for i, label in enumerate(labels) if label in ("yes", "y", "true", "예", "1"))


def own_phrase(target: str, classes: Sequence[Label], focus: int, label: str) -> str | None:
    """What `happened` would be: the outcome's name if that is such a verb, else "had status “bad”".

    None where the label says it better by itself, as "churn" does.
    """
    name, answer = target.casefold(), yes_or_no(classes, or_numbers=True)
    if answer is not None:
        if state := as_a_state(name):
            return f"were {state}" if answer == focus else f"were not {state}"
        if thing := as_a_belonging(name, answer == focus):
            return None if as_a_whole(name) else f"had {thing}"
        if name in _HABITS:
            return _HABITS[name] if answer == focus else None
        if deed := _DEEDS.get(name):
            return deed if answer == focus else negated(deed)
        is_a_verb = re.fullmatch(_OWN_DOING, name) or is_a_deed(name)
        if is_a_verb and answer != focus and is_past(name):
            return negated(name)
        return name if answer == focus and is_a_verb else None
    is_worded = len(classes) == 2 and isinstance(classes[focus], str) and not label[0].isdigit()
    says_more = target and name not in label.casefold() and not as_a_whole(label)
    phrase = f"had {target} “{label}”"
    is_a_noun = not is_an_event(target) and len(phrase) <= LONGEST_PHRASE
    return phrase if is_worded and says_more and is_a_noun and "=" not in label else None


def is_an_event(name: str) -> bool:
    """One that 1 says yes to, unlike "status" or "quality", whose codes could mean anything."""
    name = name.casefold()
    korean = "이탈|해지|연체|부도|사기|불량|사망|생존|구매|가입|합격"
    return name in _NOUNS or bool(re.fullmatch(rf"(is|has) .+|\w{{2,}}[^\We]ed|{korean}", name))


def as_a_whole(label: str) -> str | None:
    """Of a noun that needs no quotes: "the churn rate" is English, and "the exited rate" is not."""
    return _NOUNS.get(label)
