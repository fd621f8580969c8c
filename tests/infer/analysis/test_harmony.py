import numpy as np

import tuneit
from making import GREENSLEEVES, ODE, analysed, band_file, ode, player, song_file
from tuneit.analysis.harmony import chords_at
from tuneit.music.chord_symbols import symbol
from tuneit.music.chords import CHORD_ROOT


def test_the_chords_of_a_known_tune_are_found():
    harmony = analysed(ODE.read_bytes()).chart.harmony
    assert CHORD_ROOT[harmony["chord"][:16:2]].tolist() == [2, 2, 9, 9, 2, 2, 2, 9]


def heard(data, times):
    analysis = analysed(data)
    return [symbol(chord, analysis.key) for chord in chords_at(analysis.changes, np.array(times, float))]


def test_inversions_are_heard_and_followed_within_a_beat_of_6_8():
    chords = [
        (48, 64, 67, 72),
        (47, 62, 67, 74),
        (45, 64, 69, 72),
        (41, 65, 69, 72),
        (43, 62, 67, 71),
        (48, 64, 67, 72),
    ]
    spans = [(0, 1), (1, 1.5), (1.5, 3), (3, 4), (4, 4.5), (4.5, 6)]
    notes = [
        (6 * n + a, 6 * n + b, p) for n in range(6) for (a, b), chord in zip(spans, chords, strict=True) for p in chord
    ]
    assert heard(band_file({0: notes}, (6, 8), bpm=60), [6 + start for start, _ in spans]) == [
        "C",
        "G/B",
        "Am",
        "F",
        "G",
        "C",
    ]


def test_a_bare_tune_gets_the_chords_that_a_musician_would_pick():
    chords = heard(song_file(player("", 0, ode()[0])), [0, 6, 8, 14, 30, 62])
    assert [chord.removesuffix("7") for chord in chords] == ["C", "G", "C", "G", "C", "C"]
    assert tuneit.chart(GREENSLEEVES).key == "A minor"
