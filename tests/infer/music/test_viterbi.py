from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tuneit.music.viterbi import viterbi


@given(st.integers(0, 99), st.booleans())
def test_no_path_beats_the_one_found(seed, uniform):
    rng = np.random.default_rng(seed)
    scores, prices = rng.normal(size=(5, 3)), rng.random(4)
    matrices = prices[:, None, None] * (1 - np.eye(3)) if uniform else rng.random((4, 3, 3))

    def worth(path):
        return scores[range(5), path].sum() - matrices[range(4), path[:-1], path[1:]].sum()

    found = viterbi(scores, prices.tolist() if uniform else list(matrices))
    assert worth(found) == pytest.approx(max(map(worth, product(range(3), repeat=5))))


@given(st.integers(0, 999), st.floats(0, 5))
def test_one_price_is_that_price_at_every_step(seed, price):
    scores = np.random.default_rng(seed).normal(size=(6, 3))
    assert viterbi(scores, price).tolist() == viterbi(scores, [price] * 5).tolist()
