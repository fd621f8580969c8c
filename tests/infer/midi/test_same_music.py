"""The way a file is laid out must not change any result."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from making import band, band_file, keys, midi, rows, tempo, track, transferred
from tuneit.midi.read import parse_midi


@given(
    seed=st.integers(0, 99),
    division=st.sampled_from([24, 96, 120, 384, 960, 15360]),
    single_track=st.booleans(),
    note_offs=st.booleans(),
    order=st.permutations([0, 1, 2, 9]),
    genre=st.sampled_from(["classic", "jazz", "pop"]),
)
def test_layout_changes_neither_score_nor_transfer(model, seed, division, single_track, note_offs, order, genre):
    parts = band(seed, bars=8)
    tracks = [keys(parts[channel], channel, note_offs=note_offs) for channel in order]
    tracks[-1].append((0, tempo(140)))
    if single_track:
        tracks = [[event for events in tracks for event in events]]
    plain, other = (
        band_file(parts),
        midi(*(track(events, division) for events in tracks), kind=len(tracks) > 1, division=division),
    )

    assert model.genre_of(parse_midi(other)) == model.genre_of(parse_midi(plain))
    fields = "track", "start", "end", "pitch", "velocity"
    np.testing.assert_allclose(*(rows(transferred(model, data, genre).notes, *fields) for data in (plain, other)))
