"""What a column's name suggests: a personal trait, or something that a business sets."""

import re

from explainer.model.conditions import Condition
from explainer.words.wording import Wording

_PROTECTED = re.compile(
    r"\b(sex|gender|male|female|race|ethnic\w*|colou?r of skin|skin colou?r|hispanic|afam|african"
    r"|black(?! ?(friday|list|out|box|ink))|minority|religio\w*|church|christian|muslim|jewish"
    r"|hindu|nationality|(?<!senior )citizen\w*|immigra\w*|disab\w*|pregnant)\b"
    r"|성별|인종|종교|국적|장애",
    re.IGNORECASE,
)
# These are often lawful to go by, as in medicine and insurance, but not everywhere.
_PERSONAL = re.compile(
    r"\b(age|marital|married)\b|^(over|under) \d\d$|나이|연령|혼인", re.IGNORECASE
)
_TRAITS = {
    "married": "marital status",
    "citizen": "citizenship",
    "colou?r": "race",
    "(fe)?male": "sex",
    r"(aged? )?(over|under) \d\d": "age",
}
_LEVER = re.compile(
    r"\b(price|pricing|discount|fees?|contract|plan"
    r"|offer|promotion|campaign|advertising|marketing|shelf|display|channel|payment method|billing"
    r"|support|onboarding|over ?time|shift|training|stock option|bonus|travel|workload|staffing"
    r"|mailings?|incentive|seat ?belt|airbag|supplier|maintenance|curing|ban|policy|shipping"
    r"|employer match|fertili[sz]er|urea|phosphate|irrigation|advert|reminder|briefing|coupon)\b"
    r"|가격|할인|계약|요금제|야근|광고",
    re.IGNORECASE,
)
_ENDS_WITH_A_CALL = re.compile(
    r"(call|contact) (duration|length)|(duration|length) of (the )?(last )?call"
)
_ENDS_WITH_A_LIFE = re.compile(
    r"length of stay|los|time|(follow.?up|survival)( time| period| months| days)?"
)
_PERIOD = re.compile(
    r"((sale|order|purchase|survey|calendar) )?(year|date)( sold| of (sale|order|purchase))?"
    r"|(days|weeks|months|years) since .*\d{4}|날짜|판매일|주문일"
)
_OTHERS = re.compile(r"competitor|rival|market\b|\bage\b|경쟁", re.IGNORECASE)
# What a case did or met with before cannot be given to it in a trial.
_HISTORY = re.compile(
    r"\b(past|previous|prior|last|since|history|share|calls?|tickets?|\w{3,}ed)\b|이전|지난|이력",
    re.IGNORECASE,
)


def is_a_lever(wording: Wording, column: int) -> bool:
    """It only leads to advice to run a trial.

    Advice to change a month or an income is absurd,
    and a lender sets its rates and limits by the very risk that they go with.
    """
    name = wording.column(column)
    is_out_of_reach = _OTHERS.search(name) or _HISTORY.search(name) or wording.is_fixed(column)
    return bool(_LEVER.search(name)) and not is_out_of_reach


def is_when_it_happened(wording: Wording, side: Condition) -> bool:
    """Unlike a year of birth, of building or of study, its earlier values will not come again."""
    name = wording.column(side.column).casefold()
    if name in ("year", "연도"):
        return any(1_000 <= edge < 3_000 for edge in side.edges)
    return bool(_PERIOD.fullmatch(name))


def is_a_plain_risk(wording: Wording, column: int) -> bool:
    """In medicine, as race and religion are not."""
    return trait(wording, column).casefold() in ("sex", "gender", "age", "성별", "나이", "연령")


def may_come_after(wording: Wording, column: int, is_medical: bool) -> bool:
    """A length of time that the outcome itself would end."""
    name = wording.column(column).casefold()
    return bool(
        _ENDS_WITH_A_CALL.search(name) or (is_medical and _ENDS_WITH_A_LIFE.fullmatch(name))
    )


def is_protected(wording: Wording, column: int) -> bool:
    return bool(_PROTECTED.search(wording.column(column))) or _tells_race(wording, column)


def _tells_race(wording: Wording, column: int) -> bool:
    labels = {str(label).casefold() for label in wording.schema.columns[column].categories}
    return wording.is_about_people and {"black", "white"} <= labels


def is_personal(wording: Wording, column: int) -> bool:
    """Age is a trait only of people, and a name is all there is to tell that they are."""
    is_of_a_person = re.match(r"(wife|husband|mother|father|owner)[’']s ", wording.column(column))
    is_of_people = wording.is_about_people or bool(is_of_a_person) or not wording.config.case
    return is_protected(wording, column) or (
        is_of_people and bool(_PERSONAL.search(wording.column(column)))
    )


def trait(wording: Wording, column: int) -> str:
    """What a column such as "married" tells of."""
    name = wording.column(column)
    kinds = (kind for pattern, kind in _TRAITS.items() if re.fullmatch(pattern, name.casefold()))
    return next(kinds, name) if wording.config.lang == "en" else name
