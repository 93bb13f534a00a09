from functools import cache

import gallery
import pytest


@pytest.fixture(scope="session")
def built():
    """The gallery's report of a given name, made once."""
    return cache(lambda name: gallery.REPORTS[name]())
