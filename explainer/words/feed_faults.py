"""A broken feed in plain words, for a check and for a report's first page."""

from math import isnan

from explainer.model.column_changes import FeedFault
from explainer.numerals import significant
from explainer.words.english import capitalised
from explainer.words.numbers import percent
from explainer.words.wording import Wording, one_line

LONGEST_NEW_NAME = 40


def fault_heading(wording: Wording, fault: FeedFault) -> str:
    return wording.say(f"fault.{fault.kind}", column=wording.column(fault.column))


def fault_text(wording: Wording, fault: FeedFault) -> str:
    key = f"fault.{fault.kind}_text"
    values = {"column": wording.column(fault.column), "share": percent(min(fault.after, 1.0))}
    if fault.kind == "unit":
        key += "" if fault.after > 1 else "_down"
        values["factor"] = wording.number(significant(max(fault.after, 1 / fault.after), 2))
    elif fault.kind == "stuck":
        values["value"] = wording.number(fault.value)
    elif fault.kind == "renamed":
        key += "_unknown" if isnan(fault.value) else ""
        names = {"old": wording.value(fault.column, fault.value), "new": fault.new_name}
        for name, text in names.items():
            values[name] = wording.say("noun.quoted", text=one_line(text)[:LONGEST_NEW_NAME])
    elif fault.before is not None:
        key, values["before"] = f"{key}_against", percent(fault.before)
    return capitalised(wording.say(key, **values))
