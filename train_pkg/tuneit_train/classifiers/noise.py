"""Made-up songs of no genre: some kinds to train `other` on, and some that only test it."""

from collections.abc import Callable
from dataclasses import replace

import mido
import numpy as np
from numpy.random import Generator

from tuneit.music.array_tools import joined
from tuneit.music.arrays import Notes, Pitches, Times
from tuneit.music.chords import MAJOR_SCALE
from tuneit.music.general_midi import DRUM_CHANNEL, UNPITCHED
from tuneit.music.song import Song, in_order, make_notes

# From a source of chance and a real song, which some kinds borrow from.
Noise = Callable[[Generator, Song], Song]
Line = Callable[[Generator, int], Pitches]

SCALES = (tuple(range(12)), MAJOR_SCALE, (0, 2, 3, 5, 7, 8, 11), (0, 2, 4, 7, 9), (0, 2, 4, 6, 8, 10))
NOTE_VALUES = (1 / 8, 1 / 4, 1 / 4, 1 / 3, 1 / 2, 1 / 2, 1, 1, 2)


def random_notes(rng: Generator, real: Song) -> Song:
    return _made_of(_random_pitches, rng, real, players=rng.choice([1, 1, 1, 2, 3, 6]))


def random_walks(rng: Generator, real: Song) -> Song:
    def walk(rng: Generator, count: int) -> Pitches:
        reach = rng.integers(1, 8)
        return _there_and_back(_scale(rng, SCALES[0]), np.cumsum(rng.integers(-reach, reach + 1, count)))

    return _made_of(walk, rng, real, players=rng.choice([1, 1, 2, 4]))


def scales(rng: Generator, real: Song) -> Song:
    def run(rng: Generator, count: int) -> Pitches:
        pitches, steps = _scale(rng)[:: rng.choice([1, 1, -1])], np.arange(count)
        return pitches[steps % len(pitches)] if rng.random() < 0.5 else _there_and_back(pitches, steps)

    song = _made_of(run, rng, real, is_even=True)
    lower = song.pitched.copy()
    lower["pitch"] = np.maximum(lower["pitch"] - 12, 0)
    return replace(song, notes=in_order(joined(song.notes, lower))) if rng.random() < 0.25 else song


def one_note(rng: Generator, real: Song) -> Song:
    return _made_of(lambda rng, count: np.full(count, rng.integers(24, 100)), rng, real, is_even=rng.random() < 0.7)


def drums_alone(rng: Generator, real: Song) -> Song:
    drums = real.notes.compress(real.notes["drum"])
    return replace(real, notes=drums) if len(drums) else _song(_random_drums(rng, _length(rng)), rng)


def random_pitches_in_a_real_rhythm(rng: Generator, real: Song) -> Song:
    notes = real.notes.copy()
    pitches = real.pitched["pitch"]
    moved = np.clip(pitches + rng.integers(-6, 7, len(pitches)), 0, 127)
    notes["pitch"][real.is_pitched] = moved if rng.random() < 0.4 else _random_pitches(rng, len(pitches))
    return replace(real, notes=notes)


def shuffled_notes(rng: Generator, real: Song) -> Song:
    """A real song's notes, each at a random time."""
    notes = real.notes.copy()
    moved = rng.uniform(0, notes["start"][-1], len(notes)) - notes["start"]
    for edge in ("start", "end", "held"):
        notes[edge] += moved
    return replace(real, notes=in_order(notes))


def clusters(rng: Generator, _: Song) -> Song:
    start, end = _rhythm(rng, _length(rng), is_even=rng.random() < 0.5)
    size = rng.integers(3, 9)
    pitches = rng.integers(36, 84, (len(start), 1)) + np.arange(size)
    return _song(_played(rng, np.repeat(start, size), np.repeat(end, size), pitches.ravel()), rng)


def trills(rng: Generator, real: Song) -> Song:
    return _made_of(lambda rng, count: np.resize(rng.integers(48, 84) + np.arange(2), count), rng, real, is_even=True)


def interval_cycles(rng: Generator, real: Song) -> Song:
    return _made_of(lambda rng, count: 36 + np.arange(count) * rng.integers(3, 12) % 49, rng, real, is_even=True)


def sine_waves(rng: Generator, real: Song) -> Song:
    def wave(rng: Generator, count: int) -> Pitches:
        return np.rint(64 + rng.uniform(6, 30) * np.sin(np.arange(count) * rng.uniform(0.1, 1))).astype(int)

    return _made_of(wave, rng, real, players=int(rng.integers(1, 4)))


def random_triads(rng: Generator, _: Song) -> Song:
    start, end = _rhythm(rng, _length(rng), is_even=True)
    pitches = rng.integers(43, 72, (len(start), 1)) + rng.choice([(0, 4, 7), (0, 3, 7)], len(start))
    return _song(_played(rng, np.repeat(start, 3), np.repeat(end, 3), pitches.ravel()), rng)


TRAINED_NOISE: tuple[Noise, ...] = (
    random_notes,
    random_walks,
    scales,
    one_note,
    drums_alone,
    random_pitches_in_a_real_rhythm,
    shuffled_notes,
)
UNSEEN_NOISE: tuple[Noise, ...] = (clusters, trills, interval_cycles, sine_waves, random_triads)


def _made_of(line: Line, rng: Generator, real: Song, players: int = 1, is_even: bool = False) -> Song:
    length, parts = _length(rng), []
    for player in range(players):
        start, end = _rhythm(rng, length, is_even)
        parts.append(_played(rng, start, end, line(rng, len(start)), player))
    if rng.random() < 0.2:
        drums = real.notes.compress(real.notes["drum"] & (real.notes["start"] < length))
        parts.append(drums if len(drums) else _random_drums(rng, length))
    return _song(np.concatenate(parts), rng)


def _length(rng: Generator) -> float:
    return float(4 * 2 ** rng.uniform(0, 6.5))


def _rhythm(rng: Generator, length: float, is_even: bool) -> tuple[Times, Times]:
    """Starts and ends: even, in random note values, scattered over a grid, in chords, or at any time."""
    unit, kind = rng.choice(NOTE_VALUES), 0 if is_even else rng.integers(5)
    count = int(length / unit) + 1
    if kind < 2:
        gaps = np.full(count, unit) if kind == 0 else rng.choice(rng.choice(NOTE_VALUES, 4), count)
        start = np.cumsum(gaps) - gaps
        return start, start + gaps * rng.choice([0.5, 0.8, 0.9, 0.95, 1, 1])
    if kind == 2:
        start = np.repeat(np.arange(count) * unit, rng.integers(2, 6))
        return start, start + unit * rng.choice([0.5, 0.9, 1])
    start = np.sort(rng.uniform(0, length, int(count * rng.uniform(0.5, 3)) + 1))
    lengths = rng.uniform(0.05, rng.choice([0.5, 1, 2, 4]), len(start))
    if kind == 3:
        start, lengths = start // unit * unit, np.ceil(lengths * 4) / 4
    return start, start + lengths


def _scale(rng: Generator, degrees: tuple[int, ...] | None = None) -> Pitches:
    """One to five octaves."""
    degrees, octaves = degrees or SCALES[rng.choice([0, 0, 1, 1, 1, 2, 3, 4])], int(rng.integers(1, 6))
    steps = joined(12 * np.arange(octaves)[:, None] + degrees, 12 * octaves)
    return rng.integers(max(48 - 6 * octaves, 21), 80 - 7 * octaves) + steps


def _random_pitches(rng: Generator, count: int) -> Pitches:
    return rng.choice(_scale(rng) if rng.random() < 0.7 else np.arange(rng.integers(40), rng.integers(84, 129)), count)


def _there_and_back(pitches: Pitches, steps: Pitches) -> Pitches:
    top = len(pitches) - 1
    return pitches[top - np.abs(steps % (2 * top) - top)]


def _played(rng: Generator, start: Times, end: Times, pitch: Pitches, player: int = 0) -> Notes:
    notes, is_level = make_notes(start, end, pitch), rng.random() < 0.5
    notes["velocity"] = rng.integers(50, 128) if is_level else rng.integers(rng.integers(2, 90), 120, len(start))
    notes["program"] = 0 if rng.random() < 0.5 else rng.integers(UNPITCHED.start)
    notes["part"] = notes["channel"] = player
    return notes


def _random_drums(rng: Generator, length: float) -> Notes:
    start, end = _rhythm(rng, length, is_even=False)
    drums = _played(rng, start, end, rng.integers(35, rng.integers(40, 82), len(start)), DRUM_CHANNEL)
    drums["drum"], drums["program"] = True, 0
    return drums


def _song(notes: Notes, rng: Generator) -> Song:
    tempo = mido.bpm2tempo(120 if rng.random() < 0.4 else rng.uniform(50, 220))
    return Song(in_order(notes), events=[(0.0, mido.MetaMessage("set_tempo", tempo=tempo))])
