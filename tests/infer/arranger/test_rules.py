"""The hard rules hold even for a network that has no preferences at all."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from making import band_file, part
from tuneit.analysis.analyse import analyse
from tuneit.arranger.arranger import arrange
from tuneit.arranger.features import CANDIDATES, LINKS
from tuneit.arranger.settings import Settings
from tuneit.batch.sources import load_chart
from tuneit.midi.read import parse_midi
from tuneit.music.chord_symbols import read_symbol
from tuneit.music.instruments import instrument

CHORDS = ["C", "Am", "F", "G", "Em", "Dm", "E", "C/E", "Bb", "Fm"]


class Indifferent:
    def run_for(self, outputs, categories, classes):
        shapes = (CANDIDATES,), (len(LINKS), 2 * CANDIDATES - 1), (CANDIDATES,)
        return [np.zeros((len(categories), *shape), np.float32) for shape in shapes]


@pytest.mark.parametrize(("genre", "style"), [("classic", "chorale"), ("rock", "drive")])
@given(st.lists(st.tuples(st.sampled_from(CHORDS), st.integers(64, 76)), min_size=6, max_size=6), st.integers(0, 99))
def test_what_is_always_wrong_is_never_played(model, genre, style, bars, seed):
    names, tune = zip(*bars, strict=True)
    song = parse_midi(band_file({0: [(4 * n, 4 * n + 4, pitch) for n, pitch in enumerate(tune)]}, bpm=100))
    analysis = analyse(song, model, [1], load_chart(f"Metre: 4/4\nPickup: none\n| {' | '.join(names)} |"))
    after = arrange(
        analysis, replace(model.generator(genre), session=Indifferent()), Settings(seed=seed, style=style)
    ).song
    chords, bass = part(after, "Accompaniment"), part(after, "Bass")
    bar, symbols = ((chords["start"] + 0.1) // 4).astype(int), list(map(read_symbol, names))
    wrong_thirds = np.array([own.root + 3 + own.quality for own in symbols]) % 12
    assert not (chords["pitch"] % 12 == wrong_thirds[bar]).any()
    is_held = chords["end"] - chords["start"] >= 0.8
    assert not np.isin((np.array(tune)[bar] - chords["pitch"])[is_held], (-1, 1, 13)).any()
    ordered = chords[np.lexsort((chords["pitch"], np.rint(chords["start"] * 4)))]
    is_low_pair = (np.diff(np.rint(ordered["start"] * 4)) == 0) & (ordered["pitch"][:-1] < 46)
    assert (np.diff(ordered["pitch"])[is_low_pair] >= 5).all()
    for notes in (chords, bass):
        _, lowest, highest = instrument(notes["program"][0])
        assert lowest <= notes["pitch"].min() and notes["pitch"].max() <= highest
    for n, own in enumerate(symbols):
        if not n or own != symbols[n - 1]:
            stated = bass["pitch"][np.searchsorted(bass["start"], 4 * n + 0.15) - 1] % 12
            assert stated in ([own.bass] if own.bass != own.root else [own.root, (own.root + 4 - own.quality) % 12])
