import numpy as np
import pytest

from making import band, band_file, meta, part, transferred
from tuneit.analysis.bars import find_grid
from tuneit.midi.read import parse_midi


def test_a_change_of_metre_starts_a_new_bar():
    grid = find_grid(
        parse_midi(
            band_file(band(bars=4), (1, 4), extra=[(1, meta(0x58, b"\3\2\x18\x08")), (7, meta(0x58, b"\6\3\x18\x08"))])
        )
    )
    assert grid.times[:-1][grid.position == 0].tolist() == [0, 1, 4, 7, 10, 13, 16]


def test_free_time_is_recognised_and_followed(model):
    beats = np.cumsum(1.17 * (1 + 0.08 * np.sin(np.arange(130) / 9)))
    parts = {
        c: [(*np.interp(note[:2], np.arange(130), beats), note[2]) for note in notes]
        for c, notes in band(bars=32).items()
    }
    del parts[9]
    assert not find_grid(parse_midi(band_file(band(bars=32)))).free_time
    assert find_grid(parse_midi(band_file(parts, bpm=120))).free_time
    after = transferred(model, band_file(parts, bpm=120), "classic")
    chord_changes, bass = beats[:128:4], part(after, "Bass")["start"]
    assert np.mean(np.abs(bass[:, None] - chord_changes).min(axis=0) < 0.1) > 0.85
    np.testing.assert_allclose(part(after, "Melody")["start"], [note[0] for note in parts[0]], atol=0.1)


@pytest.mark.parametrize("late", [0.5, 0.6, 0.7])
def test_a_performance_that_starts_between_beats_has_nothing_before_time_zero(model, late):
    parts = {
        c: [(max(1.17 * a - late, 0), 1.17 * b - late, p) for a, b, p in notes if a > 0] for c, notes in band().items()
    }
    assert transferred(model, band_file(parts, bpm=120), "pop").notes["start"].min() == pytest.approx(0, abs=0.1)
