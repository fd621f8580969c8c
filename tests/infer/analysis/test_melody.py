import numpy as np
import pytest

from making import SCALE, band, band_file, broken_chords, meta, part, rows, transferred

VIOLIN, VIOLA, CELLO, GUITAR, ELECTRIC_BASS, SAX = 40, 41, 42, 27, 33, 65


def instruments(*programs):
    return [(0, bytes([0xC0 | channel, program])) for channel, program in enumerate(programs)]


def melody(model, parts, extra):
    return rows(part(transferred(model, band_file(parts, extra=extra), "classic"), "Melody"))


def wandering(seed, lowest, step=1.0):
    degrees = np.abs(np.cumsum(np.random.default_rng(seed).choice([-1, 1], int(64 / step))) % 14 - 7)
    return [(n * step, (n + 1) * step, SCALE[degree] - 60 + lowest) for n, degree in enumerate(degrees)]


@pytest.mark.parametrize("seed", range(3))
def test_a_wide_violin_tune_beats_a_viola_that_moves_by_step(model, seed):
    theme = [72, 79, 76, 84, 83, 79, 88, 86, 84, 76, 77, 74, 71, 67, 74, 72]
    tune = [(n / 2, (n + 1) / 2, theme[n % 16]) for n in range(128)]
    parts = {0: tune, 1: wandering(seed, 55), 2: band()[2]}
    assert melody(model, parts, instruments(VIOLIN, VIOLA, CELLO)) == tune


@pytest.mark.parametrize("seed", range(3))
def test_a_tune_in_the_centre_beats_a_descant_at_the_side(model, seed):
    parts = band() | {0: wandering(seed, 72), 4: wandering(seed + 10, 60)}
    hard_left = (0, bytes([0xB0, 10, 0]))
    assert melody(model, parts, [*instruments(SAX, GUITAR, ELECTRIC_BASS, 0, SAX), hard_left]) == parts[4]


@pytest.mark.parametrize("singer", [0, 4])
def test_the_part_that_has_a_note_for_each_syllable_is_the_tune(model, singer):
    parts = band() | {4: wandering(0, 60, step=2.0)}
    lyrics = [(note[0], meta(0x05, b"la ")) for note in parts[singer]]
    assert melody(model, parts, [*instruments(SAX, GUITAR, ELECTRIC_BASS, 0, SAX), *lyrics]) == parts[singer]


@pytest.mark.parametrize("seed", [100, 101, 102])
def test_on_a_piano_the_top_line_beats_broken_chords_that_repeat(model, seed):
    parts = broken_chords(band(seed))
    assert melody(model, parts, []) == parts[0]


def test_the_melody_track_can_be_chosen(model):
    parts = band()
    assert rows(part(transferred(model, band_file(parts), "classic", melody_track=3), "Melody")) == parts[2]


def test_the_melody_passes_between_tracks(model):
    parts = band()
    tune = parts[0]
    parts[0], parts[3] = [note for note in tune if note[0] < 40], [note for note in tune if note[0] >= 40]
    assert rows(part(transferred(model, band_file(parts), "classic"), "Melody")) == tune


def test_a_walking_bass_is_not_taken_for_the_tune_of_a_piano_trio(model):
    parts = band()
    walk = [(beat, beat + 1, (36, 38, 40, 41, 43, 41, 40, 38)[beat % 8]) for beat in range(64)]
    melody = set(rows(part(transferred(model, band_file({0: parts[0] + parts[1], 1: walk}), "classic"), "Melody")))
    assert melody <= set(parts[0]) and len(melody) > 0.8 * len(parts[0])
