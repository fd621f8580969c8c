import numpy as np
import pytest

import tuneit
from making import (
    SCALE,
    TUNE,
    accompanists,
    backing,
    band,
    band_file,
    broken_chords,
    line,
    meta,
    ode,
    part,
    player,
    rewritten,
    rows,
    song_file,
    transferred,
    trio,
    tune_of,
)
from tuneit.midi.read import parse_midi

VIOLIN, VIOLA, CELLO, GUITAR, ELECTRIC_BASS, SAX = 40, 41, 42, 27, 33, 65


def instruments(*programs):
    return [(0, bytes([0xC0 | channel, program])) for channel, program in enumerate(programs)]


def melody(model, parts, extra):
    return rows(part(transferred(model, band_file(parts, extra=extra), "classic"), "Melody"))


def wandering(seed, lowest, step=1.0):
    degrees = np.abs(np.cumsum(np.random.default_rng(seed).choice([-1, 1], int(64 / step))) % 14 - 7)
    return [(n * step, (n + 1) * step, SCALE[degree] - 60 + lowest) for n, degree in enumerate(degrees)]


@pytest.mark.parametrize("seed", range(3))
def test_a_violin_tune_beats_a_viola_that_moves_by_step(model, seed):
    parts = ode() | {1: wandering(seed, 48)}
    assert melody(model, parts, instruments(VIOLIN, VIOLA, CELLO)) == parts[0]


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


@pytest.mark.parametrize("parts", [ode(), band(), band(1)], ids=["sung", "leaping", "another"])
def test_a_walking_bass_is_not_taken_for_the_tune_of_a_piano_trio(model, parts):
    walk = [(beat, beat + 1, (36, 38, 40, 41, 43, 41, 40, 38)[beat % 8]) for beat in range(64)]
    melody = set(rows(part(transferred(model, band_file({0: parts[0] + parts[1], 1: walk}), "classic"), "Melody")))
    assert melody <= set(parts[0]) and len(melody) > 0.8 * len(parts[0])


def test_the_tune_is_found_inside_one_piano_track():
    data = song_file(player("", 0, [note for notes in broken_chords(ode()).values() for note in notes]))
    assert tune_of(data) == TUNE


def test_a_solo_takes_over_while_the_singer_rests():
    parts = {
        channel: [(a + 64 * n, b + 64 * n, p) for n in range(3) for a, b, p in notes]
        for channel, notes in ode().items()
    }
    solo = [(a + 64, b + 64, pitch - 12) for a, b, pitch in band(3)[0]]
    sung = [note for note in parts[0] if not 64 <= note[0] < 128]
    data = song_file(
        player("Vocal", 3, sung, program=53), player("Sax", 4, solo, program=SAX, velocity=96), *accompanists(parts)
    )
    assert rows(part(rewritten(data), "Melody")) == sorted(sung + solo)
    assert set(tuneit.rewrite(data, "pop").melody_from) == {"Vocal", "Sax"}


def test_a_prelude_of_broken_chords_has_no_tune():
    chords = [(60, 64, 67, 72, 76), (60, 62, 69, 74, 77), (59, 62, 67, 74, 77), (60, 64, 67, 72, 76)]
    chords += [(60, 64, 69, 76, 81), (60, 62, 66, 69, 74), (59, 62, 67, 74, 79), (59, 60, 64, 67, 72)]
    notes = [
        (2 * half + n / 4, 2 * half + (2 if n < 2 else (n + 1) / 4), chords[half // 2 % 8][step])
        for half in range(32)
        for n, step in enumerate((0, 1, 2, 3, 4, 2, 3, 4))
    ]
    result = tuneit.rewrite(band_file({0: notes}, bpm=70), "pop")
    after = parse_midi(result.to_bytes())
    assert (result.melody_from, result.melody_kept) == ((), None)
    assert len(backing(after)) > 64 and not len(part(after, "Melody")) and not len(part(after, "Fills"))


def test_fills_are_counter_lines_and_never_the_tops_of_chords_or_arpeggios():
    answers = [
        note
        for start in (14, 30, 46)
        for note in line([(pitch, 0.25) for pitch in (79, 81, 83, 84, 83, 81)], start + 0.25)
    ]
    arpeggio = [(a, b, pitch + 24) for a, b, pitch in broken_chords(ode())[1]]
    pad = [(a, b, pitch + 24) for a, b, pitch in ode()[1]]
    others = (
        player("Oboe", 3, answers, program=68),
        player("Harp", 4, arpeggio, program=46),
        player("Pad", 5, pad, program=89),
    )
    assert rows(part(rewritten(trio(*others), melody_track="Flute"), "Fills")) == answers
