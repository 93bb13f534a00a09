import numpy as np
import pandas as pd
from learning import rows_of

from explainer.model.combinations import Combinations


def test_a_column_of_many_categories_is_moved_only_to_pairs_that_occur():
    towns = np.arange(600) % 100
    frame = pd.DataFrame(
        {"town": [f"t{n:02}" for n in towns], "state": towns // 20, "y": towns % 2}
    )
    found = Combinations.of(rows_of(frame), [])
    assert found.allow([45, 2], {0: np.arange(100.0)}).tolist() == [
        40 <= n < 60 for n in range(100)
    ]
    assert found.allow([45, 2], {1: np.arange(5.0)}).tolist() == [n == 2 for n in range(5)]
