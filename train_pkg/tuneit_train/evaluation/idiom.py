"""Measures of how a band plays. They read a transcription, so real songs and transfers are measured alike."""

import numpy as np

from tuneit.analysis.lead_sheet import TICKS
from tuneit.music.array_tools import joined
from tuneit.music.arrays import BandNotes, Floats, Mask, Pitches
from tuneit.music.chords import QUALITIES
from tuneit.music.general_midi import HATS_AND_RIDES, KICKS, SNARES
from tuneit.styles.band_notes import ACCOMPANIMENT, BASS, DRUMS, Strikes, chord_rows
from tuneit.styles.bar_vectors import BarVectors, unit
from tuneit.styles.transcription import Transcription

Observations = dict[str, Floats | Mask | Pitches]  # a measure is the mean of its own
THIRDS = np.array([quality.intervals[1] for quality in QUALITIES])


def idiom(song: Transcription) -> Observations:
    bass = song.notes[song.notes["part"] == BASS]
    return _bass(song, bass) | _voicings(song, bass) | _drums(song, bass)


def _bass(song: Transcription, bass: BandNotes) -> Observations:
    chords, beats = song.sheet.chords, song.sheet.beats
    harmony = chords[["root", "quality"]]
    changes = chords[1:][(harmony[1:] != harmony[:-1]) & (chords["tick"][1:] % TICKS == 0)]
    # The note that sounds at the change, or else one that comes within half a beat.
    padded, row = joined(bass, np.zeros(1, bass.dtype)), np.searchsorted(bass["tick"], changes["tick"], "right") - 1
    row += padded["tick"][row] + TICKS * padded["length"][row] <= changes["tick"] + (
        padded["tick"][row] < changes["tick"]
    )
    is_played = (row < len(bass)) & (padded["tick"][row] <= changes["tick"] + TICKS // 2)
    degrees = ((padded["pitch"][row] - changes["root"]) % 12)[is_played]

    on_beats = np.zeros(len(beats) + 1, int)
    struck = bass[bass["tick"] % TICKS == 0]
    on_beats[struck["tick"] // TICKS] = struck["pitch"]
    walks = ((np.bincount(song.sheet.bar, on_beats[:-1] > 0) == 4)[song.sheet.bar] & (beats["bar_beats"] == 4)) & (
        on_beats[1:] > 0
    )
    moves, before = np.abs(np.diff(on_beats)), changes["tick"] // TICKS - 1
    return {
        "root": degrees == 0,
        "fifth": degrees == 7,
        "steps": np.isin(moves[walks], (1, 2)),
        "repeats": moves[walks] == 0,
        "semitone_in": moves[before[walks[before]]] == 1,
        "bass_pitch": bass["pitch"],
    }


def _voicings(song: Transcription, bass: BandNotes) -> Observations:
    notes, chords = song.notes[song.notes["part"] != DRUMS], song.sheet.chords
    rows, is_main = chord_rows(notes, song.sheet), notes["part"] == ACCOMPANIMENT
    played = np.zeros((len(chords), 12), bool)
    played[rows, (notes["pitch"] - notes["root"]) % 12] = True
    third = THIRDS[chords["quality"]]
    has_third = np.isin(third, (3, 4)) & np.isin(np.arange(len(chords)), rows[notes["part"] > BASS])

    # Each note of a chord's first strike, from the nearest one that its part played in the chord before.
    pitches = np.zeros((len(chords) + 1, 128), bool)
    pitches[rows[is_main], notes["pitch"][is_main]] = True
    first = is_main & notes["opens"]
    movement = np.where(pitches[rows[first] - 1], np.abs(np.arange(128) - notes["pitch"][first, None]), 128).min(axis=1)

    main = notes[is_main]
    tops = main[Strikes.of(main).rank == Strikes.of(main).size - 1]
    return {
        "movement": movement[movement < 128],
        "third": played[np.arange(len(chords)), third][has_third],
        "parallels": np.concatenate([_parallels(song, line) for line in (bass, tops)]),
    }


def _parallels(song: Transcription, line: BandNotes) -> Mask:
    """Of the moves that a line makes together with the tune, which are from a fifth or an octave to another."""
    tune = song.sheet.tune
    row = np.searchsorted(tune["start"], line["tick"] / TICKS + 0.12) - 1
    line, row = line[row >= 0], row[row >= 0]
    above, sounds = tune["pitch"][row], tune["end"][row] > line["tick"] / TICKS
    both = sounds[1:] & sounds[:-1] & (np.diff(above) != 0) & (np.diff(line["pitch"]) != 0)
    interval = (above - line["pitch"]) % 12
    return ((np.diff(interval) == 0) & np.isin(interval[1:], (0, 7)) & (np.diff(above) * np.diff(line["pitch"]) > 0))[
        both
    ]


def _drums(song: Transcription, bass: BandNotes) -> Observations:
    drums, bars = song.notes[song.notes["part"] == DRUMS], unit(BarVectors.of(song).vectors[DRUMS])
    beat, bar = drums["tick"] // TICKS, song.sheet.bar
    playing, place = np.isin(bar, bar[beat]), song.sheet.beats[beat]
    kicks, snares, cymbals = (np.isin(drums["pitch"], own) for own in (KICKS, SNARES, HATS_AND_RIDES))
    likeness = np.sum(bars[1:] * bars[:-1], axis=1)
    return {
        "drum_hits": np.bincount(beat, None, len(bar))[playing],
        "cymbals": np.bincount(beat, cymbals, len(bar))[playing],
        "backbeat": ((drums["tick"] % TICKS == 0) & (place["position"] % 2 == 1))[snares & (place["bar_beats"] == 4)],
        "kick_with_bass": np.isin(drums["tick"][kicks], bass["tick"]),
        "drum_steadiness": likeness[likeness > 0],
    }
