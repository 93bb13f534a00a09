"""Korean grammar: particles, verb endings and 만/억 grouping all turn on the last sound."""

import re

from explainer.words.numbers import approximately, plain, with_commas

_FIRST_SYLLABLE, _FINALS = ord("가"), 28
_OPEN, _NIEUN, _RIEUL, _MIEUM = 0, 4, 8, 16
_PARTICLES = {"이": "가", "은": "는", "을": "를", "과": "와", "으로": "로", "이라고": "라고"}
_CURRENCIES = {"$": "달러", "₩": "원", "€": "유로", "£": "파운드", "¥": "엔"}


def inflect(text: str, form: str) -> str:
    """`form` is a particle as written after a consonant, or an ending for a condition's stem."""
    final = _final_sound(text)
    match form:
        case "으면":
            return text + ("으면" if final else "면")
        case "는":  # before a noun: 이하인, 아닌, 넘는
            if text.endswith("않"):
                return text + "은"
            return text + "는" if final else _closed(text, _NIEUN)
        case "음":  # standing alone in a list: 이하, 아님, 넘음
            if text.endswith("이"):
                return text[:-1]
            return text + "음" if final else _closed(text, _MIEUM)
    takes_short_form = final == _OPEN or (form == "으로" and final == _RIEUL)
    return text + (_PARTICLES[form] if takes_short_form else form)


def _closed(stem: str, final: int) -> str:
    return stem[:-1] + chr(ord(stem[-1]) + final)


def _final_sound(text: str) -> int:
    """The last consonant as it is read aloud; a closing quote or an aside in brackets is silent."""
    spoken = re.sub(r"(?<=.)\([^()]*\)\W*$|[^\w%]+$", "", text)
    if not spoken:
        return _OPEN
    if "가" <= spoken[-1] <= "힣":
        return (ord(spoken[-1]) - _FIRST_SYLLABLE) % _FINALS
    if re.search(r"([178LRl]|le)$", spoken):
        return _RIEUL
    is_closed = re.search(r"([036MNmn]|ng|[mn]e|ck|(?<![aeiou])[aeiou][bkpt])$", spoken)
    return _NIEUN if is_closed else _OPEN


def grouped(digits: str) -> str:
    """123456789.5 as 1억 2,345만 6,789.5."""
    whole, point, fraction = digits.removeprefix("-").partition(".")
    rest, units = divmod(int(whole), 10_000)
    parts = [with_commas(f"{units}{point}{fraction}")] if units or point or not rest else []
    for name in "만억조":
        rest, count = divmod(rest, 10_000) if name != "조" else (0, rest)
        parts += [f"{count:,}{name}"] if count else []
    return "-" * digits.startswith("-") + "\N{NO-BREAK SPACE}".join(reversed(parts))


def abbreviated(number: float) -> str:
    size, name = next(
        (s, k) for s, k in ((1e12, "조"), (1e8, "억"), (1e4, "만")) if abs(number) >= s
    )
    return with_commas(plain(approximately(number / size))) + name


def with_unit(number: str, unit: str) -> str:
    gap = "\N{NO-BREAK SPACE}" if number[-1] in "만억조" else ""
    return f"{number}{gap}{_CURRENCIES.get(unit, unit)}"
