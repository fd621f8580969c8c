import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tuneit.music.array_tools import copied, distinct, is_in, joined, median, numbered, percentile, stable_order
from tuneit.music.song import in_order, make_notes


def rows_of(least=0):
    return st.lists(st.integers(-9, 9), min_size=least, max_size=40).map(lambda values: np.array(values, int))


@given(rows_of(), rows_of())
def test_sets_and_orders_agree_with_numpy(values, choices):
    assert distinct(values).tolist() == np.unique(values).tolist()
    assert numbered(values).tolist() == np.unique(values, return_inverse=True)[1].tolist()
    assert stable_order(values << 32).tolist() == np.argsort(values, kind="stable").tolist()
    assert is_in(values, choices).tolist() == np.isin(values, choices).tolist()


@given(rows_of(least=1))
def test_statistics_agree_with_numpy(values):
    assert median(values) == np.median(values)
    assert percentile(values, [0, 8, 92, 100]) == pytest.approx(np.percentile(values, [0, 8, 92, 100]))


@given(rows_of())
def test_tables_are_joined_copied_and_sorted_whole(values):
    notes = make_notes(values % 2, 9 - values, values % 3, np.arange(len(values))[::-1])
    assert joined(notes[::2], notes).tolist() == notes[::2].tolist() + notes.tolist()
    assert copied(notes).tolist() == notes.tolist() and not np.shares_memory(copied(notes), notes)
    assert in_order(notes).tolist() == np.sort(notes, order=["start", "pitch", "end", "velocity"]).tolist()
