import numpy as np
import pytest

from making import analysed, band, band_file, meta, rock_beat
from tuneit.music.chord_symbols import read_symbol
from tuneit.music.chords import Change
from tuneit_train.evaluation.form import form_measures
from tuneit_train.evaluation.reharmonisation import chord_shares, functions_kept, roots_kept, strong_beat_clashes

SECTIONS = [(16 * n, meta(0x06, f"Section {name}".encode())) for n, name in enumerate("ABCD")]


def test_chord_shares():
    chords = [read_symbol(name) for name in ("C6", "Dm7", "Dm9", "G7", "C")]
    assert chord_shares(chords) == {"sevenths": 0.5, "two_fives": 1 / 3}


def test_a_wrong_chord_clashes_and_loses_the_root_and_the_function():
    analysis = analysed(band_file({0: [(n, n + 1, 76) for n in range(64)]}, extra=SECTIONS), 1)
    right, wrong = ([Change(0, read_symbol(name))] for name in ("C", "Eb"))
    assert not strong_beat_clashes(analysis, right).any() and strong_beat_clashes(analysis, wrong).sum() == 32
    for measure in (roots_kept, functions_kept):
        assert measure(analysis, right, right).all() and not measure(analysis, right, wrong).any()


def test_a_loop_has_no_form_and_a_louder_section_with_a_fill_before_it_has():
    loop = band() | {9: rock_beat()}
    assert form_measures(analysed(band_file(loop, extra=SECTIONS))) == pytest.approx(
        {"loudness_spread": 0, "density_spread": 0, "fills": 0}
    )
    loop[9] += [(start, start + 0.2, 45) for start in np.arange(30, 32, 0.25)]
    louder = {channel: [(*note, 110 if note[0] >= 32 else 70) for note in notes] for channel, notes in loop.items()}
    measures = form_measures(analysed(band_file(louder, extra=SECTIONS)))
    assert measures["fills"] == 1 / 3 and measures["loudness_spread"] > 0.2 and measures["density_spread"] > 0
