"""A song as another sequencer might have stored it, so that a classifier learns the music and not the collection."""

from collections.abc import Callable
from dataclasses import replace

import mido
import numpy as np
from numpy.random import Generator

from tuneit.music.arrays import Notes, Times
from tuneit.music.piano_roll import PHRASE_BEATS
from tuneit.music.song import Song, in_order


def varied(song: Song, rng: Generator) -> Song:
    for chance, change in CHANGES:
        if rng.random() < chance:
            changed = change(song, rng)
            song = changed if len(changed.pitched) else song
    return song


def excerpt(song: Song, rng: Generator) -> Song:
    length = PHRASE_BEATS * rng.integers(1, 9)
    first = max(rng.choice(song.notes["start"]) - length / 2, 0) // PHRASE_BEATS * PHRASE_BEATS
    return _with(song, song.notes.compress((song.notes["start"] >= first) & (song.notes["start"] < first + length)))


def fewer_parts(song: Song, rng: Generator) -> Song:
    plays = rng.random(song.notes["part"].max() + 1) < 0.75
    return _with(song, song.notes.compress(plays[song.notes["part"]] | song.notes["drum"]))


def top_part(song: Song, _: Generator) -> Song:
    notes = song.pitched
    return _with(song, notes.compress(notes["part"] == np.bincount(notes["part"], notes["pitch"] >= 60).argmax()))


def no_drums(song: Song, _: Generator) -> Song:
    return _with(song, song.notes.compress(~song.notes["drum"]))


def on_piano(song: Song, _: Generator) -> Song:
    notes = song.pitched.copy()
    notes["program"] = 0
    return _with(song, notes)


def other_programs(song: Song, rng: Generator) -> Song:
    """Some are swapped for another of the same General MIDI family."""
    programs, notes = np.arange(128), song.notes.copy()
    programs = np.where(rng.random(128) < 0.3, programs // 8 * 8 + rng.integers(8, size=128), programs)
    notes["program"] = programs[notes["program"]]
    return _with(song, notes)


def transposed(song: Song, rng: Generator) -> Song:
    notes = song.notes.copy()
    notes["pitch"] = np.clip(notes["pitch"] + rng.integers(-4, 5) * ~notes["drum"], 0, 127)
    return _with(song, notes)


def other_dynamics(song: Song, rng: Generator) -> Song:
    notes, spread = song.notes.copy(), rng.choice([0, 0.5, 1, 1.3])
    accents = spread * (notes["velocity"] - notes["velocity"].mean()) + rng.choice([0, 6]) * rng.normal(size=len(notes))
    notes["velocity"] = np.clip(rng.uniform(60, 110) + accents, 2, 127)
    return _with(song, notes)


def no_controls(song: Song, _: Generator) -> Song:
    return replace(song, controls=song.controls[:0])


def other_tempo(song: Song, rng: Generator) -> Song:
    factor = rng.uniform(0.9, 1.1)
    tempos = [(time, own.copy(tempo=min(round(own.tempo * factor), 2**24 - 1))) for time, own in _tempos(song)]
    return replace(song, events=[*song.events_of("time_signature"), *tempos])


def other_timing(song: Song, rng: Generator) -> Song:
    """Quantised, or played a little loosely."""
    if rng.random() < 0.5:
        return _moved(song, np.rint(song.notes["start"] * 12) / 12 - song.notes["start"])
    return _moved(song, rng.normal(0, rng.uniform(0.005, 0.03), len(song.notes)))


def wrong_bars(song: Song, rng: Generator) -> Song:
    return replace(_moved(song, np.full(len(song.notes), rng.integers(4))), events=_tempos(song))


def in_free_time(song: Song, rng: Generator) -> Song:
    """Recorded without a click, under the default tempo, with rubato and an uneven touch."""
    notes, pace, rubato = song.notes.copy(), rng.uniform(1.7, 2.3), rng.uniform(0, 0.3)
    notes["end"] = notes["start"] + (notes["end"] - notes["start"]) * rng.uniform(rng.uniform(0.2, 1), 1.2, len(notes))
    notes["velocity"] = np.clip(notes["velocity"] + rng.normal(rng.uniform(-20, 0), 8, len(notes)), 2, 127)
    for edge in ("start", "end", "held"):
        seconds = song.seconds(notes[edge])
        notes[edge] = pace * (seconds + rubato * (np.sin(seconds / 2) + np.sin(seconds * 1.3)))
    return _moved(replace(song, notes=notes, events=[]), rng.normal(0, rng.uniform(0.01, 0.05), len(notes)))


def _tempos(song: Song) -> list[tuple[float, mido.MetaMessage]]:
    # A long map is rubato, and every tenth of its tempos gives the same median.
    tempos = song.events_of("set_tempo")
    return tempos[:: 10 if len(tempos) > 200 else 1]


def _moved(song: Song, by: Times) -> Song:
    notes = song.notes.copy()
    for edge in ("start", "end", "held"):
        notes[edge] = np.maximum(notes[edge] + by, 0)
    return _with(song, in_order(notes))


def _with(song: Song, notes: Notes) -> Song:
    return replace(song, notes=notes)


CHANGES: tuple[tuple[float, Callable[[Song, Generator], Song]], ...] = (
    (0.3, excerpt),
    (0.4, fewer_parts),
    (0.03, top_part),
    (0.08, no_drums),
    (0.06, on_piano),
    (0.3, other_programs),
    (0.6, transposed),
    (0.4, other_dynamics),
    (0.3, no_controls),
    (0.5, other_tempo),
    (0.3, other_timing),
    (0.08, wrong_bars),
    (0.12, in_free_time),
)
