import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from explainer.fit.sorting import sort_order

NEAR_TIES = st.sampled_from([0.0, -0.0, 1.0, 1 + 2**-52, 1 + 2**-51, -1.0, -1 - 2**-52])


@given(st.lists(NEAR_TIES | st.floats(allow_nan=False), min_size=1))
def test_the_order_is_numpys_stable_one(numbers):
    values = np.array(numbers)
    order, rises = sort_order(values)
    assert order.tolist() == values.argsort(kind="stable").tolist()
    assert rises.sum() == len(set(numbers)) - 1
