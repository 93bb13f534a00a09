"""English grammar: plurals, capitals, and column names as words."""

import re

from explainer.words.numbers import approximately, plain, with_commas

_WORD_BREAKS = re.compile(
    r"(?<!\d)_+|_+(?!\d)|(?<=[^\W\d])\.+(?=[^\W\d])|(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
    r"|(?<=[A-Z][a-z])(?=[A-Z][a-z]{2})"
)
_UNITS = {"mm", "cm", "km", "mg", "g", "kg", "ml", "ms", "kwh", "usd", "eur", "gbp", "krw", "pct"}
_CURRENCY = r"[A-Z]{0,2}[$€£¥₩₹]"
_CLIPPED = r"(?i:[^\W\d_aeiouy])[b-df-hj-np-tv-xz]+"  # no vowel, as in Mas_Vnr_Area
_PEOPLE = (
    "adult|applicant|baby|borrower|buyer|candidate|cardholder|child|citizen|claimant|client"
    "|commuter|customer|developer|donor|driver|employee|farmer|graduate|guest|homeowner"
    "|individual|man|member|mother|occupant|parent|participant|passenger|patient|pensioner|person"
    "|player|policyholder|prisoner|pupil|resident|respondent|shopper|smoker|student|subscriber"
    "|teacher|tenant|user|visitor|volunteer|voter|wife|woman|worker"
)
_THINGS = (
    "account|application|booking|car|claim|flight|house|invoice|loan|machine|order|policy|product"
    "|property|reservation|shipment|store|ticket|transaction|vehicle"
)
_STATES = (
    r"(un|self-)?(married|employed|insured)|retired|divorced|widowed|single|pregnant|overweight"
)
_ONE_OF = (
    "account|card|contract|cough|degree|diploma|discount|fever|fracture|garage|history"
    "|injury|licen[cs]e|loan|mortgage|stay|pension|plan|pool|record|subscription|warranty"
)
_AMOUNTS = (
    "balance|bonus|budget|deposit|discount|dose|fee|incentive|limit|margin|match|premium|price"
    "|average|rate|rating|ratio|salary|score|temperature|wage|week|share|size|distance"
    "|(planted|living|floor) area"
)
_SOME_OF = (
    "angina|arrears|asthma|billing|children|conditioning|coverage|dependents|diabetes|disease"
    "|high (blood pressure|cholesterol)|hypertension|insurance|overtime|protection|records"
    "|security|support|experience|pain|skills|symptoms|vomiting|complications"
)
# Such an ending makes a noun, and one that needs no article.
_ABSTRACT = (
    r"(loss of |(impaired|prior|previous|low|high|poor|chronic|recent) )?"
    r"(?!business|witness)[a-z]{3,}(ness|[eo]sia|[ae]mia|osis|itis)( (after|before|at) [a-z ]+)?"
)
_FACTORS = {
    "married": "marital status",
    "self-employed": "self-employment",
    "employed": "employment",
    "citizen": "citizenship",
}
_IRREGULAR = {
    "child": "children",
    "man": "men",
    "woman": "women",
    "person": "people",
    "wife": "wives",
}
_NOT_PLURAL = re.compile(r"(ss|us|is|ics|species|series|diabetes|news)$")
_COMPARATIVES = {  # by a name's head noun
    r"\b(area|size|volume)$": ("smaller", "larger"),
    r"\b(length|duration|distance|tenure|stay|working week|commute)$": ("shorter", "longer"),
    r"\b(delivery|wait(ing)?|curing|travel|response|lead|run|finish\w*|process\w*) time$": (
        "shorter",
        "longer",
    ),
    r"\b(hour|date|year)$": ("earlier", "later"),
    r"\b(experience|education|schooling)$": ("less", "more"),
}


def readable(name: str) -> str:
    """`monthly_charges` and `MonthlyCharges` as words. Any other name stays as it was typed."""
    if not re.fullmatch(r"[^\W\d_][\w.]*", name):
        return name
    words = [word for word in _WORD_BREAKS.split(name) if word]
    if words == ["Over", "Time"]:  # "over time" means something else
        return "overtime"
    if any(re.fullmatch(_CLIPPED, word) and word not in _UNITS | {"tv", "pc"} for word in words):
        return name
    shouted = len(words) > 1 and name.isupper()
    if words[1:] and words[-1] in _UNITS and words[-2] not in ("per", "in"):
        words[-1] = f"({words[-1]})"
    return " ".join(
        word.lower() if re.fullmatch(r"[A-Z][a-z]+\d*", word) or (shouted and word[3:]) else word
        for word in words
    )


def spaced(label: str) -> str:
    """`Sales_Executive` as words. Any other label stays as it was typed."""
    words = r"[A-Za-z][a-z]+([,&]?[ _]([A-Za-z][a-z]+|[a&]))+"
    return label.replace("_", " ") if re.fullmatch(words, label) else label


def without_brackets(name: str) -> str:
    return re.sub(r"(?<=\S) \([^()]*\)$", "", name)


def as_a_factor(name: str) -> str:
    """As it follows "depends on"."""
    return _FACTORS.get(name) or without_brackets(name)


def _head(name: str) -> str:
    """As "income" of "income per year", and "homes" of "homes sold"."""
    words = "of|per|in|on|at|to|since|with|last|this|a|from|for|under|over|aged"
    after = rf" (?:{words}) | \(| (?:sold|built|held|\w+ed)$"
    return re.split(after, name)[0]


def is_plural(name: str) -> bool:
    head = _head(name)
    if head.rpartition(" ")[2] in _IRREGULAR.values():
        return True
    return bool(re.search(r"\b[a-z]{3,}s$", head)) and not _NOT_PLURAL.search(head)


def numbered_noun(name: str) -> str | None:
    """What a column such as `customerID` or `Loan_No` numbers."""
    found = re.fullmatch(rf"({_PEOPLE}|{_THINGS})[\W_]?(id|no|number)", name.casefold())
    return found[1] if found else None


def plural(noun: str) -> str:
    if noun in _IRREGULAR:
        return _IRREGULAR[noun]
    if re.search(r"(s|x|z|ch|sh)$", noun):
        return f"{noun}es"
    return re.sub(r"(?<=[^aeiou])y$", "ie", noun) + "s"


def singular(nouns: str) -> str:
    irregular = {many: one for one, many in _IRREGULAR.items()}
    return irregular.get(nouns) or re.sub(r"(?<=ch)es$|s$", "", re.sub(r"ies$", "y", nouns))


def as_a_state(flag: str) -> str | None:
    """What follows "were", for a yes/no column whose name is known to: "married", "smokers"."""
    name = flag.removeprefix("is ")
    if re.fullmatch(_STATES, name):
        return name
    return plural(name) if re.fullmatch(rf"(senior |active )?({_PEOPLE})", name) else None


def as_a_belonging(flag: str, is_yes: bool) -> str | None:
    """What follows "with", likewise: "overtime", "a record of arrears", "no tech support"."""
    name = flag.removeprefix("has ")
    if re.fullmatch(_ABSTRACT, name):
        return name if is_yes else f"no {name}"
    noun = re.sub(r"(?<=record|istory) of [a-z ]+$", "", name)
    if re.search(r"\b(\w+ed|\w*[^\Ws]s(?= )|no|not|had|on|in|of|for|to|with(out)?|an?)\b", noun):
        return None
    if not (found := re.fullmatch(rf"([a-z]+ ){{0,2}}((?P<one>{_ONE_OF})|{_SOME_OF})", noun)):
        return None
    if not is_yes:
        return f"no {name}"
    return _article(name) + name if found["one"] else name


def _article(name: str) -> str:
    return "an " if re.match(r"[aei]|o(?!ne)|u(?!ni|s|t)|hour", name) else "a "


def with_its_article(name: str) -> str:
    """ "A credit score", where the name is plainly of something that a case has one of."""
    before, after = r"(?!(the|an?|its|their|eu\w+) )([a-z]{3,} ){0,2}", r"( of [A-Za-z ]+)?"
    is_plain = re.fullmatch(f"{before}({_AMOUNTS}){after}", name)
    return _article(name) + name if is_plain else name


def comes_in_halves(name: str) -> bool:
    """A count, though not always a whole one."""
    return name in ("baths", "bathrooms", "rooms", "floors", "storeys", "stories", "stars")


def counted_things(name: str) -> str:
    """ "Service calls", of a column called "number service calls"."""
    return re.sub(r"^(number|num|count)( of)? ", "", name)


def comparative(name: str, is_above: bool, counts_things: bool) -> str:
    """The word that goes before a column's name, for one side of a cut."""
    if re.match(r"time (in|with|since|spent|\w+ed)\b", name):
        return ("less", "more")[is_above]
    pairs = (pair for pattern, pair in _COMPARATIVES.items() if re.search(pattern, _head(name)))
    counts_things = counts_things and counted_things(name) == name  # else "higher number of…"
    return (
        ("fewer", "more")[is_above] if counts_things else next(pairs, ("lower", "higher"))[is_above]
    )


def relative_pronoun(noun: str) -> str:
    """ "That" is right of anything, and "who" reads better of people."""
    return "who" if re.fullmatch(_PEOPLE, noun.rpartition(" ")[2].lower()) else "that"


def capitalised(text: str) -> str:
    """Only a plain word takes a capital: `pH` and `a&lt;b` stay as they were typed."""
    first = text.partition(" ")[0].rstrip(",:?.")
    return (
        text[0].upper() + text[1:]
        if re.sub("-|[’']s$", "", first).isalpha() and first.islower()
        else text
    )


def inflect(text: str, form: str) -> str:
    return {"cap": capitalised}[form](text)


def grouped(digits: str) -> str:
    return with_commas(digits)


def abbreviated(number: float) -> str:
    size, letter = next(
        (s, k) for s, k in ((1e9, "bn"), (1e6, "m"), (1e3, "k")) if abs(number) >= s
    )
    return grouped(plain(approximately(number / size))) + letter


def with_unit(number: str, unit: str) -> str:
    if multiple := re.fullmatch(rf"({_CURRENCY}) ?(k|m|bn|['’]?000s?)", unit):
        letter = multiple[2] if multiple[2].isalpha() else "k"
        return re.sub("^-?", lambda sign: sign[0] + multiple[1], number) + letter
    if re.fullmatch(_CURRENCY, unit):
        if re.search(r"\.\d$", number):
            number += "0"
        return f"-{unit}{number[1:]}" if number.startswith("-") else f"{unit}{number}"
    counted, *rate = re.split(r"(?= (?:a|an|per) )", unit, maxsplit=1)
    if number == "1" and is_plural(counted):
        unit = singular(counted) + "".join(rate)
    return f"{number}{unit}" if unit[0] in "%°" else f"{number} {unit}"
