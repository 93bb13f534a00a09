"""What an outcome's name says: whether it is an event, and whether people want more of it."""

import re
from typing import Literal

Wish = Literal["fewer", "more", "neither"]

_UNWANTED = (
    r"churn\w*|attrition|exit\w*|left|leave|quit\w*|default\w*|delinquen\w*|arrears|bad|fraud\w*"
    r"|spam|cancel\w*|late|delay\w*|fail\w*|defect\w*|faulty|bankrupt\w*|died|dead|death|fatal\w*"
    r"|stroke|diabet\w*|disease|cancer|malignant|readmi\w*|relapsed?|injur\w*|accident|dropout"
    r"|dropped out|reoffend\w*|abused?|complain\w*|lapsed?|no-show"
    r"|refused|rejected|denied|declined|uninsured|unemployed|unpaid|overdue|absent|broke down"
    r"|lost|smoked"
    r"|이탈\w*|연체\w*|부도\w*|사망\w*|불량\w*"
)
_WANTED = (
    r"bought|buy|purchas\w*|subscrib\w*|convert\w*|conversion|click\w*|respon(?:ded|se)|signed up"
    r"|renew\w*|repaid|donat\w*|surviv\w*|recovered|passed|graduated|promoted|hired|won|satisfied"
    r"|approved|accepted|called back|enrolled|booked|upgraded|stayed|paid|cured"
    r"|구매\w*|가입\w*|생존\w*|합격\w*"
)
_NEGATED = re.compile(r"\b(not?|never|non|without|free|benign)\b|n[’']t|않|없|아님|\b[미비]")
# Each as a whole: "all churn", "all deaths".
_NOUNS = {noun: noun for noun in ("churn", "attrition", "fraud", "spam", "diabetes")}
_NOUNS |= {noun: f"{noun}s" for noun in ("default", "death", "stroke", "purchase", "conversion")}


def wish(phrase: str) -> Wish:
    """It only chooses how advice is put, and that is true whatever the reader wants."""
    phrase = phrase.casefold()
    is_unwanted, is_wanted = (re.search(rf"\b({w})\b", phrase) for w in (_UNWANTED, _WANTED))
    if _NEGATED.search(phrase) or bool(is_unwanted) == bool(is_wanted):
        return "neither"
    return "fewer" if is_unwanted else "more"


def is_an_event(name: str) -> bool:
    """One that 1 says yes to, unlike "status" or "quality", whose codes could mean anything."""
    name = name.casefold()
    return name in _NOUNS or bool(re.fullmatch(r"(is|has) .+|\w{2,}[^\We]ed", name))


def as_a_whole(label: str) -> str | None:
    """Of a noun that needs no quotes: "the churn rate" is English, and "the exited rate" is not."""
    return _NOUNS.get(label)
