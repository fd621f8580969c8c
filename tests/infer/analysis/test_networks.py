import numpy as np
import pytest

from making import band, band_file
from tuneit.analysis.accents import frames_on_sixteenths
from tuneit.analysis.chroma import chord_features
from tuneit.analysis.networks import WINDOWS_AND_MARGINS, frame_scores
from tuneit.midi.read import parse_midi
from tuneit.music.grid import written_grid


@pytest.mark.parametrize("network", WINDOWS_AND_MARGINS)
def test_windows_give_what_the_whole_song_would(model, monkeypatch, network):
    song = parse_midi(band_file(band(bars=40)))
    is_chords = network == "chords"
    features = chord_features(song.pitched, written_grid(song)) if is_chords else frames_on_sixteenths(song, 0)
    whole = frame_scores(model, network, features)
    monkeypatch.setitem(WINDOWS_AND_MARGINS, network, (100, WINDOWS_AND_MARGINS[network][1]))
    np.testing.assert_allclose(frame_scores(model, network, features), whole, atol=1e-3)
