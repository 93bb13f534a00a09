"""Finds the columns that say who a case is, not what it is like."""

import re

import numpy as np

from explainer.model.evidence import LeftOut
from explainer.model.schema import Column, Floats, Ints, Kind

FEWEST_ROWS_IN_A_CATEGORY = 3
SMALL_TABLE = 50
FEW_CODES = 30  # so few stores or products, say, are ordinary categories
# Run together in one case, "id" needs a known stem: "paid", "valid" and "humid" end so too.
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uid|uuid|guid))$|[a-z](Id|ID)$|아이디$"
    r"|(?i:(account|case|client|cust|customer|emp|employee|item|loan|member|order|passenger"
    r"|patient|person|product|record|row|session|store|student|study|subject|user)id)$"
)
_ROW_NAME = re.compile(
    r"(?i)index|idx|row[\W_]?(names?|no|num|number)?|unnamed: \d+|__index_level_\d+__|순번"
)
# These may also name a measurement, so the values must bear them out.
_SERIAL_NAME = re.compile(
    r"(?i:(^|[\W_])(no|nr|key|row|obs|serial|phone|ssn)\.?|.number|[\W_]num|code|#|번호|코드)$"
    r"|[a-z](No|Nr|NR)$|^(?i:id)[\W_]"
)
_PERSON_NAME = re.compile(r"(?i)subject|patient|person|participant|respondent")
_SCALE_NAME = re.compile(
    r"(?i)year|season|quarter|month|week|day|date|time|period|hour|rank|(^|[\W_])age|연도|년도|나이"
)
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")


def reason_to_leave_out(column: Column, values: Floats) -> LeftOut | None:
    known = values[~np.isnan(values)] if column.has_blanks else values
    if not len(known) or (not column.has_blanks and known.min() == known.max()):
        return "constant"
    if column.kind is Kind.CATEGORY:
        return _text_reason(column, column.counts(known)[: column.unseen_code], len(values))
    return "identifier" if column.kind is Kind.NUMBER and _is_serial(column.name, known) else None


def is_mostly_unique(distinct: int, cases: int) -> bool:
    if cases < 20:
        return distinct == cases and cases > 4
    return distinct > 0.6 * cases


def names_an_identifier(name: str) -> bool:
    """Whether the name leaves no doubt: "index", but not "price index"."""
    return bool(_ID_NAME.search(name) or _ROW_NAME.fullmatch(name))


def is_plain_count(column: Column, values: Floats) -> bool:
    """Whether only its even spacing speaks against it, which a series of doses shares."""
    is_spaced = column.kind is Kind.NUMBER and reason_to_leave_out(column, values) == "identifier"
    return is_spaced and not _is_named_as_serial(column.name)


def _text_reason(column: Column, counts: Ints, rows: int) -> LeftOut | None:
    texts = [str(label) for label in column.categories[:: 1 + len(counts) // 500]]
    words = np.mean([len(text.split()) for text in texts])
    distinct, cases = len(counts), int(counts.sum())
    is_id = _ID_NAME.search(column.name) and _recur_little(distinct, cases)
    if is_id or all(map(_EMAIL.fullmatch, texts)):
        return "identifier"
    all_rare = rows > SMALL_TABLE and counts.max() < FEWEST_ROWS_IN_A_CATEGORY
    if is_mostly_unique(distinct, cases) or all_rare or (words >= 8 and distinct > 50):
        if distinct == 1:
            return "constant"
        return "free_text" if words >= 4 else "identifier"
    return None


def _recur_little(distinct: int, cases: int) -> bool:
    """As a customer's ID does in a table of orders."""
    return distinct > FEW_CODES and distinct * 50 > cases


def _is_named_as_serial(name: str) -> bool:
    return names_an_identifier(name) or bool(_SERIAL_NAME.search(name))


def _is_serial(name: str, known: Floats) -> bool:
    """Real measurements can be whole and unique too, so the name or the spacing must tell."""
    if not _are_whole(known[:1_000]):
        return False
    is_named, may_recur = _is_named_as_serial(name), _may_recur(name)
    could_count = (is_named or not _SCALE_NAME.search(name)) and _spans_the_rows(known)
    if not ((is_named or may_recur or could_count) and _are_whole(known)):
        return False
    distinct = np.count_nonzero(np.diff(np.sort(known))) + 1
    if may_recur and _recur_little(int(distinct), len(known)):
        return True
    if is_named:
        return bool(distinct >= 0.95 * len(known))
    return bool(could_count and distinct == len(known))


def _are_whole(numbers: Floats) -> bool:
    return bool((numbers == np.floor(numbers)).all())


def _may_recur(name: str) -> bool:
    return bool(_ID_NAME.search(name) or _PERSON_NAME.fullmatch(name))


def _spans_the_rows(known: Floats) -> bool:
    """Whether the numbers cover about the range that numbering the rows would."""
    low, high, count = known.min(), known.max(), len(known)
    are_years, is_short_scale = 1500 < low <= high < 2100, 1 < low < high < 100
    return (
        count >= 20 and count <= high - low + 1 <= 1.5 * count and not (are_years or is_short_scale)
    )
