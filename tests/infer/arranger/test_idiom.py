"""What defines each genre and named style, read from the written file."""

from functools import cache

import numpy as np
import pytest

import tuneit
from making import band_file, part
from tuneit.midi.read import parse_midi
from tuneit.music.chord_symbols import read_symbol
from tuneit.music.general_midi import KICKS, SNARES
from tuneit.music.skyline import near

CHANGES = ["Am7", "D7", "Gmaj7", "Cmaj7", "F#m7b5", "B7", "Em", "Em"] * 4
TRIADS = ["C", "G", "Am", "F"] * 8


@cache
def played(genre, style, bpm=120, bar=4, chords=tuple(TRIADS)):
    """A tune of one chord tone a bar, over a typed chart."""
    tune = [(bar * n, bar * n + bar - 0.5, 72 + read_symbol(name).pitch_classes[0]) for n, name in enumerate(chords)]
    chart = f"Metre: {bar}/4\nPickup: none\n| {' | '.join(chords)} |"
    return parse_midi(tuneit.rewrite(band_file({0: tune}, (bar, 4), bpm), genre, style=style, chart=chart).to_bytes())


def strikes(notes):
    """The time and the pitches of each, the last bar's apart."""
    notes = notes[notes["start"] < notes["start"].max() - 1]
    firsts = np.flatnonzero(np.diff(notes["start"], prepend=-1) > 0.13)
    return notes["start"][firsts], [sorted(own) for own in np.split(notes["pitch"], firsts[1:])]


def drum(song, pitches):
    return np.unique(song.notes["start"][song.notes["drum"] & np.isin(song.notes["pitch"], pitches)])


def share_at(times, marks):
    return near(np.asarray(times, float), np.sort(marks), 0.1).mean()


BEATS = np.arange(120)


def test_swing_has_a_ride_a_walking_bass_and_rootless_voicings_that_lead_smoothly():
    song, roots = (
        played("jazz", "swing", 150, chords=tuple(CHANGES)),
        np.array([read_symbol(own).root for own in CHANGES]),
    )
    assert share_at(BEATS, drum(song, (51, 59))) > 0.8 and share_at(BEATS[1::2], drum(song, (42, 44))) > 0.7
    bass = part(song, "Bass")
    assert share_at(BEATS, bass["start"]) > 0.9
    line = bass["pitch"][np.searchsorted(bass["start"], BEATS + 0.15) - 1]
    moves = np.abs(np.diff(line))
    assert np.isin(moves, (1, 2)).mean() > 0.32 and np.mean(moves == 0) < 0.12 and np.mean(moves[3::4] == 1) > 0.22
    assert np.mean(line[::4] % 12 == roots[:30]) > 0.7
    times, voicings = strikes(part(song, "Accompaniment"))
    assert (
        np.mean(
            [own[0] % 12 != root for own, root in zip(voicings, roots[((times + 0.5) // 4).astype(int)], strict=True)]
        )
        > 0.6
    )
    assert np.abs(np.diff([own[-1] for own in voicings])).mean() < 3


def test_a_bossa_is_straight_with_a_side_stick():
    song = played("jazz", "bossa", 125)
    assert len(drum(song, [37])) > 40 and share_at(BEATS[1::2] + 0.5, part(song, "Bass")["start"]) > 0.7


def test_in_pop_the_kick_and_the_bass_lock_under_a_backbeat():
    song = played("pop", None)
    assert (
        share_at(drum(song, KICKS), part(song, "Bass")["start"]) > 0.75
        and share_at(BEATS[1::2], drum(song, SNARES)) > 0.8
    )


def test_rock_has_power_chords_and_a_backbeat():
    song = played("rock", None)
    assert (
        np.mean(
            [
                {(pitch - own[0]) % 12 for pitch in own} in ({0, 7}, {0, 5})
                for own in strikes(part(song, "Accompaniment"))[1]
            ]
        )
        > 0.7
    )
    assert share_at(BEATS[1::2], drum(song, SNARES)) > 0.8


def test_funk_has_a_syncopated_bass_with_ghost_notes():
    bass = part(played("funk", None, 112), "Bass")
    assert share_at(bass["start"], np.arange(256) / 2 + 0.25) > 0.15
    assert np.mean(bass["velocity"] < 0.75 * np.median(bass["velocity"])) > 0.08


def test_country_alternates_its_bass_under_strums():
    song = played("country", None, 140)
    bass, roots = part(song, "Bass"), np.array([read_symbol(name).root for name in TRIADS])
    assert 0.25 < np.mean((bass["pitch"] - roots[((bass["start"] + 0.1) // 4).astype(int)]) % 12 == 7) < 0.6
    assert part(song, "Accompaniment")["program"][0] in (24, 25)


def test_dance_has_four_on_the_floor():
    assert share_at(BEATS, drum(played("dance", None, 128), KICKS)) > 0.9


def test_ragtime_strides():
    song = played("ragtime", None, 170)
    times, voicings = strikes(part(song, "Accompaniment"))
    assert share_at(BEATS[::2], part(song, "Bass")["start"]) > 0.85 and not song.notes["drum"].any()
    assert share_at(BEATS[1::2], times[[len(own) > 1 for own in voicings]]) > 0.8


def test_an_alberti_bass_goes_low_high_middle_high():
    song = played("classic", "alberti", 110)
    line = song.pitched[
        np.isin(song.pitched["track"], [part(song, name)["track"][0] for name in ("Bass", "Accompaniment")])
    ]
    fours = line["pitch"][np.searchsorted(line["start"], np.arange(240) / 2 + 0.1) - 1].reshape(-1, 4).T
    assert np.mean((fours[0] < fours[2]) & (fours[2] < fours[1]) & (fours[1] == fours[3])) > 0.7


@pytest.mark.parametrize("genre", ["classic", "ragtime"])
def test_a_waltz_has_its_bass_on_one_and_chords_on_two_and_three(genre):
    song = played(genre, "waltz", 150, 3)
    assert share_at(BEATS[:90:3], part(song, "Bass")["start"]) == 1
    assert share_at(BEATS[:90][BEATS[:90] % 3 > 0], part(song, "Accompaniment")["start"]) > 0.85


@pytest.mark.parametrize(
    "style", [own.name for own in tuneit.list_styles("classic") if own.instruments["Bass"] == "Piano"]
)
def test_a_pianists_chords_lie_within_a_hand(style):
    assert max(own[-1] - own[0] for own in strikes(part(played("classic", style), "Accompaniment"))[1]) <= 14
