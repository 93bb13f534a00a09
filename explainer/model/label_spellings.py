"""Which spellings in a file are one label, and which are a blank."""

import unicodedata

# What spreadsheets and databases write for a blank, and nobody means as a category.
ALWAYS_BLANK = frozenset(
    {"", "N/A", "n/a", "#N/A", "#NA", "NaN", "nan", "NaT", "<NA>", "NULL", "null", "\\N"}
    | {"#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}
)
# pandas reads these as blanks too, so that is what a model without such a category learned.
BLANK_UNLESS_KNOWN = ALWAYS_BLANK | {"NA", "None"}


def fold(text: str) -> str:
    """The same for all spellings that differ only in spacing, letter case or width."""
    return " ".join(unicodedata.normalize("NFKC", text).replace("\0", "").casefold().split())


def fold_label(text: str) -> str:
    """Also the same with or without a full stop after the last word."""
    return without_full_stop(fold(text))


def without_full_stop(text: str) -> str:
    return text.removesuffix(".") if text[-2:-1].isalpha() else text
