"""Dynamics, articulation, pedalling, instruments and balance."""

import numpy as np
import pytest

from lead_sheets import VERSE, arranged, between, changes, chord_tune
from making import backing, band_file, control, line, ode, part, player, rewritten, song_file
from tuneit.errors import TuneitError
from tuneit.music.general_midi import PAN, SUSTAIN, VOLUME
from tuneit.music.song import controller
from tuneit.performance.leads import playable_range
from tuneit.report.audio import find_synthesiser

ONE = [("A", f"{VERSE} {VERSE}")]


def pianist(*setup, velocities=(70,)):
    """An example that plays a chord on every beat."""
    chords = [(n, n + 0.8, pitch, velocities[n % len(velocities)]) for n in range(64) for pitch in (55, 60, 64)]
    bass = player("Bass", 2, [(n, n + 4, 36) for n in range(0, 64, 4)], program=33)
    return song_file(player("Melody", 0, ode()[0], program=73), player("Piano", 1, chords, *setup, program=0), bass)


def setting(song, name, number):
    own = controller(song.controls, number)
    return own[own["track"] == part(song, name)["track"][0]]


def test_each_phrase_of_a_flat_tune_swells_and_falls_away():
    tune = line(([(76, 1)] * 13 + [(76, 3)]) * 4)
    velocity = part(arranged("classic", ONE, tune), "Melody")["velocity"].reshape(4, 14)
    assert (velocity[:, 8] > velocity[:, [0, 12]].max(axis=1) + 4).all()


def test_classic_accents_the_beat_and_jazz_the_off_beat():
    def accent(genre):
        velocity = part(arranged(genre, ONE, line([(76, 0.5)] * 128)), "Melody")["velocity"]
        return velocity[::2].mean() - velocity[1::2].mean()

    assert accent("classic") > 3 > -3 > accent("jazz")


def test_the_band_keeps_its_patterns_accents_or_else_marks_the_metre_and_the_phrase():
    def by_beat(example):
        chords = between(part(arranged(None, ONE, like=example), "Accompaniment"), 0, 48)
        return (
            np.array([between(chords, beat, beat + 1)["velocity"].mean() for beat in range(48)])
            .reshape(3, 4, 4)
            .mean(axis=0)
        )

    backbeat, flat = by_beat(pianist(velocities=(60, 90))), by_beat(pianist())
    assert backbeat[:, 1::2].min() > 1.2 * backbeat[:, ::2].max()
    assert flat[:, 0].mean() > flat[:, 1].mean() + 2 and flat[2].mean() > flat[0].mean() + 2


def test_a_chorus_is_louder_than_a_verse():
    chords = part(arranged(None, like=pianist()), "Accompaniment")
    assert between(chords, 160, 176)["velocity"].mean() > 1.05 * between(chords, 0, 16)["velocity"].mean()


def test_a_fade_out_is_played():
    fade = [control(channel, VOLUME, 100 - 5 * step, 48 + step) for channel in range(3) for step in range(16)]
    after = rewritten(band_file(ode(), extra=fade), "pop")
    for notes in (part(after, "Melody"), backing(after)):
        assert between(notes, 60, 64)["velocity"].mean() < 0.55 * between(notes, 32, 48)["velocity"].mean()


def test_the_tune_is_slurred_or_detached_by_genre():
    tune = [(a, b - 0.1 * (b - a == 1), pitch) for a, b, pitch in chord_tune(ONE, (1, 1, 2))]
    slurred, detached = (part(arranged(genre, ONE, tune), "Melody")[:3] for genre in ("classic", "jazz"))
    assert slurred["end"].tolist() == [1, 2, 4]
    assert detached["end"] == pytest.approx([0.7, 1.7, 3.875], abs=0.02)


def test_the_pedal_changes_with_the_harmony():
    pedal = [control(1, SUSTAIN, value, bar + late) for bar in range(0, 64, 4) for value, late in ((0, 0), (127, 0.1))]
    after = rewritten(band_file(ode()), None, like=pianist(*pedal))
    moves, times = setting(after, "Accompaniment", SUSTAIN), np.array([time for time, _ in changes(after)])
    assert (times % 4 == 2).any() and np.isin(times, moves["time"][moves["data2"] == 0]).all()
    assert np.isin(times + 1 / 8, moves["time"][moves["data2"] == 127]).all() and moves["data2"][-1] == 0


def test_slow_jazz_swings():
    starts = part(arranged("jazz", ONE, chord_tune(ONE, [0.5] * 8), bpm=66), "Melody")["start"]
    assert (starts[1::2] % 1 > 0.58).all()


@pytest.mark.parametrize(("shift", "program"), [(0, 73), (-12, 71), (-24, 0)])
def test_a_tune_that_the_lead_cannot_reach_gets_another_instrument_and_keeps_its_pitches(shift, program):
    tune = [(a, b, pitch + shift) for a, b, pitch in ode()[0]]
    after = part(arranged(None, ONE, tune, like=pianist()), "Melody")
    assert after["program"][0] == program and after["pitch"].tolist() == [pitch for _, _, pitch in tune]
    assert playable_range(program)[0] <= after["pitch"].min()


def test_the_rhythm_section_is_central_and_the_chords_to_one_side():
    after = arranged("jazz", ONE)
    pans = [setting(after, name, PAN)["data2"].item() for name in ("Melody", "Bass", "Drums", "Accompaniment")]
    assert pans[:3] == [64] * 3 and 24 < pans[3] < 60


def test_the_band_is_turned_down_for_a_tune_that_carries_less():
    def lead(shift):
        after = arranged("rock", ONE, [(a, b, pitch + shift) for a, b, pitch in ode()[0]])
        return setting(after, "Melody", VOLUME)["data2"].item() / setting(after, "Bass", VOLUME)["data2"].item()

    assert lead(-24) > 1.1 * lead(0)


@pytest.mark.parametrize("genre", ["classic", "jazz", "rock"])
def test_the_rendered_band_does_not_mask_the_melody(genre):
    masking = pytest.importorskip("tuneit_train.evaluation.masking")
    try:
        synthesiser = find_synthesiser()
    except TuneitError:
        pytest.skip("FluidSynth or a SoundFont is not installed")
    level, notes = masking.melody_margins(rewritten(band_file(ode()), genre), *synthesiser)
    assert level > 0 and notes.min() > 0
