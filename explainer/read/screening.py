"""Finds the columns that say who a case is, not what it is like."""

import re
from dataclasses import replace

import numpy as np

from explainer.model.evidence import LeftOut
from explainer.model.schema import Column, Floats, Ints, Kind

FEWEST_ROWS_IN_A_CATEGORY = 3
SMALL_TABLE = 50
_ID_NAME = re.compile(r"(^|[\W_])(?i:id|uuid|guid)$|[a-z](Id|ID)$|^(?i:id)[\W_]|아이디$")
_SERIAL_NAME = re.compile(
    r"(?i)(^|[\W_])(no|nr|key|code|index|idx|row|rownames|obs|serial|phone|ssn)\.?$"
    r"|(number|[\W_]num|id|#|번호|코드|순번)$|^unnamed: \d+$"
)
_TIME_NAME = re.compile(
    r"(?i)year|month|week|day|date|time|period|hour|(^|[\W_])age|연도|년도|나이"
)
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")


def reason_to_leave_out(column: Column, values: Floats) -> LeftOut | None:
    known = values[~np.isnan(values)] if column.has_blanks else values
    if not len(known) or (not column.has_blanks and known.min() == known.max()):
        return "constant"
    if column.kind is Kind.CATEGORY:
        return _text_reason(column, _counts(column, known), len(values))
    return "identifier" if column.kind is Kind.NUMBER and _is_serial(column.name, known) else None


def is_mostly_unique(distinct: int, cases: int) -> bool:
    return distinct == cases > 4 if cases < 20 else distinct > 0.6 * cases


def is_plain_count(column: Column, values: Floats) -> bool:
    """Whether only its even spacing speaks against it, which a series of doses shares."""
    is_spaced = column.kind is Kind.NUMBER and reason_to_leave_out(column, values) == "identifier"
    return is_spaced and not _is_named_as_serial(column.name)


def without_rare_categories(column: Column, values: Floats) -> tuple[Column, Floats]:
    """Rare categories become unseen ones, so that no output holds the text of a single row."""
    if column.kind is not Kind.CATEGORY or len(values) <= SMALL_TABLE:
        return column, values
    common = _counts(column, values[~np.isnan(values)]) >= FEWEST_ROWS_IN_A_CATEGORY
    if common.all() or column.categories == (False, True):
        return column, values
    codes = np.append(np.where(common, np.cumsum(common) - 1, common.sum()), np.nan)
    kept = tuple(column.categories[code] for code in np.flatnonzero(common))
    return replace(column, categories=kept), codes[np.nan_to_num(values, nan=-1).astype(np.intp)]


def _counts(column: Column, known: Floats) -> Ints:
    return np.bincount(known.astype(np.intp), minlength=len(column.categories))


def _text_reason(column: Column, counts: Ints, rows: int) -> LeftOut | None:
    texts = [str(label) for label in column.categories[:: 1 + len(counts) // 500]]
    words = np.mean([len(text.split()) for text in texts])
    distinct, cases = len(counts), int(counts.sum())
    if all(map(_EMAIL.fullmatch, texts)) or _is_repeated_id(column.name, distinct, cases):
        return "identifier"
    all_rare = rows > SMALL_TABLE and counts.max() < FEWEST_ROWS_IN_A_CATEGORY
    if is_mostly_unique(distinct, cases) or all_rare or (words >= 8 and distinct > 50):
        return "free_text" if words >= 4 else "identifier"
    return None


def _is_repeated_id(name: str, distinct: int, cases: int) -> bool:
    """A customer's ID recurs in a table of orders; a few store IDs are ordinary categories."""
    return bool(_ID_NAME.search(name)) and distinct > 30 and distinct * 50 > cases


def _is_named_as_serial(name: str) -> bool:
    return bool(_ID_NAME.search(name) or _SERIAL_NAME.search(name))


def _is_serial(name: str, known: Floats) -> bool:
    """Real measurements can be whole and unique too, so the name or the spacing must tell."""
    if (known[:1_000] % 1).any() or (known % 1).any():
        return False
    is_named = _is_named_as_serial(name)
    is_dense = len(known) >= 20 and len(known) <= np.ptp(known) + 1 <= 1.5 * len(known)
    if not is_named and (not is_dense or _TIME_NAME.search(name)):
        return False
    distinct = len(np.unique(known))
    if is_named and (distinct >= 0.95 * len(known) or _is_repeated_id(name, distinct, len(known))):
        return True
    return bool(is_dense) and distinct == len(known)
