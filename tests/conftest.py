from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")

WINE = Path(__file__).parents[2] / "shared" / "data" / "wine.csv"


@pytest.fixture(scope="session")
def wine():
    if not WINE.exists():
        pytest.skip("the wine table is not part of the project: put it in ../shared/data/")
    return pd.read_csv(WINE)
