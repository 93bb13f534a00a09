import re
from pathlib import Path
from string import Formatter

import pytest

from explainer.config import LANGUAGES
from explainer.words.wording import catalogue

ROOT = Path(__file__).parents[2]
NOUNS = {"case", "cases", "counter", "model", "happened", "that", "whose"}


def forms(message):
    return [message] if isinstance(message, str) else list(message.values())


def placeholders(message):
    names = {name for form in forms(message) for _, name, _, _ in Formatter().parse(form)}
    return names - NOUNS - {None}


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_has_the_same_messages_and_placeholders(language):
    english, other = catalogue("en"), catalogue(language)
    assert set(other) == set(english)
    assert {k: placeholders(m) for k, m in other.items()} == {
        k: placeholders(m) for k, m in english.items()
    }


def test_every_message_that_the_source_names_exists():
    files = [*ROOT.glob("explainer/**/*.py"), *ROOT.glob("templates/*.*")]
    source = "".join(path.read_text("utf-8") for path in files)
    named = set(re.findall(r"""say\(\s*["']([a-z_]+\.[a-z_]+)["']\s*[,)]""", source))
    assert len(named) > 100
    assert named <= set(catalogue("en"))


def test_korean_sentences_hold_no_english():
    for key, message in catalogue("ko").items():
        literal = "".join(p[0] for form in forms(message) for p in Formatter().parse(form))
        assert set(re.findall("[A-Za-z]{2,}", literal)) <= {
            "Explainer",
            "JSON",
            "data",
        }, key
