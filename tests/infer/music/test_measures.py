import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tuneit.music.measures import harmony_kept, notes_kept, top_voice
from tuneit.music.piano_roll import STEP_NOTE, piano_roll, runs_as_notes
from tuneit.music.skyline import SILENT, highest_at


def notes(*rows):
    return np.array(list(rows), STEP_NOTE)


def test_harmony_kept_is_the_cosine_of_the_chromas():
    triad = notes((0, 64, 60), (0, 64, 64), (0, 64, 67))
    assert harmony_kept(triad, notes((0, 64, 48), (0, 64, 76), (0, 64, 55))) == pytest.approx(1)
    assert harmony_kept(triad, notes((0, 64, 60), (0, 64, 63), (0, 64, 67))) == pytest.approx(2 / 3)
    assert harmony_kept(triad, notes()) == 0


def test_a_note_is_kept_within_one_step_at_its_own_pitch():
    assert (
        notes_kept(notes((0, 1, 60), (4, 1, 62), (8, 1, 64), (12, 1, 65)), notes((1, 9, 60), (6, 1, 62), (8, 1, 76)))
        == 0.25
    )


def test_the_top_voice_is_the_highest_sounding_note_from_a3_up():
    assert top_voice(notes((0, 4, 72), (2, 1, 67), (4, 1, 67), (5, 1, 56)))[["step", "pitch"]].tolist() == [
        (0, 72),
        (4, 67),
    ]


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(1, 30), st.integers(0, 127)), min_size=1))
def test_highest_at_agrees_with_a_plain_search(spans):
    start, length, value = np.array(spans).T
    expected = [value[(start <= time) & (time < start + length)].max(initial=SILENT) for time in range(50)]
    assert highest_at(start, start + length, value, np.arange(50)).tolist() == expected


@given(st.integers(0, 99))
def test_a_one_channel_roll_survives_becoming_notes(seed):
    roll = np.random.default_rng(seed).random((64, 84)) < 0.2
    assert (piano_roll(runs_as_notes(roll))[0] == roll).all()
