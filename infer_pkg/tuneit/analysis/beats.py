"""Finds the beat: where a file's own grid really lies, or the pulse of a performance recorded without a click."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from tuneit.analysis.accents import frames_on_onsets
from tuneit.analysis.networks import Networks, frame_scores, log_softmax
from tuneit.music.array_tools import distinct, joined
from tuneit.music.arrays import Indices, Scores, Times
from tuneit.music.grid import metres
from tuneit.music.song import Song

SUBDIVISIONS = np.array([1, 2, 3, 4, 6, 8, 12])
PLACES = 960  # in a quarter note
DIRECTIONS = np.exp(2j * np.pi * SUBDIVISIONS[:, None] * np.arange(PLACES) / PLACES)
ON_GRID = 0.17
FEWEST_ONSETS = 24
LONGEST_TRACKED_SECONDS = 4 * 3600
OFFSETS = np.arange(-96, 96) / 192
TURNS_BACK = np.exp(-2j * np.pi * SUBDIVISIONS[:, None] * OFFSETS)
OWN_GRID_FITS = 0.65  # of the best fit

FRAME = 0.02
PERIODS = distinct(np.geomspace(12, 120, 48).round().astype(int))  # in frames: 250 to 25 beats a minute
TEMPO_TRUST, TEMPO_INERTIA = 0.5, 6.0
BEAT_BIAS, SILENT_BEAT = 1.0, -2.0  # in log-odds


@lru_cache(maxsize=1)  # several steps ask in a row
def _phases(song: Song) -> NDArray[np.complex128]:
    """For each subdivision, the mean direction of the onsets around it."""
    starts, bars = song.notes["start"], np.array(list(metres(song)))
    places = np.rint((starts - bars[np.searchsorted(bars, starts, "right") - 1]) * PLACES).astype(int) % PLACES
    return DIRECTIONS @ np.bincount(places, None, PLACES) / len(starts)


def is_free_time(song: Song) -> bool:
    """Whether the onsets ignore every subdivision of the file's own beat."""
    onsets = np.count_nonzero(np.diff(song.pitched["start"])) + 1
    if onsets < FEWEST_ONSETS or song.seconds(song.pitched["end"].max()) > LONGEST_TRACKED_SECONDS:
        return False
    return bool(np.abs(_phases(song)).max() < ON_GRID + 1 / np.sqrt(onsets))


def grid_offset(song: Song) -> float:
    """How far the music lies after the file's beats, in quarter notes; 0 if it is on the file's sixteenths."""
    if len(song.notes) < FEWEST_ONSETS:
        return 0.0
    fit = (_phases(song) @ TURNS_BACK).real
    return 0.0 if fit[OFFSETS * 4 % 1 == 0].max() > OWN_GRID_FITS * fit.max() else float(OFFSETS[fit.argmax()])


def track_beats(song: Song, networks: Networks) -> tuple[Times, Scores]:
    """Beat times from at or before the first note to after the last, and each one's log-odds of being a downbeat."""
    onsets, features = frames_on_onsets(song)
    onsets, scores = song.seconds(onsets), frame_scores(networks, "beats", features)
    origin = onsets[0] - (PERIODS[-1] + 1) * FRAME
    frames = np.rint((onsets - origin) / FRAME).astype(int)
    strength = np.full(frames[-1] + PERIODS[0], SILENT_BEAT)
    for shift in (-1, 0, 1):
        np.maximum.at(strength, frames + shift, scores[:, 0] + BEAT_BIAS - 0.2 * abs(shift))
    nearest = np.bincount((frames[1:] + frames[:-1]) // 2 + 1, minlength=len(strength)).cumsum()
    tempo = log_softmax(scores[:, 2:])
    tempo = TEMPO_TRUST * np.maximum(tempo - tempo.max(axis=1, keepdims=True), -6)
    beats = _snap(origin + FRAME * _best_path(strength, tempo, nearest), onsets)
    start, end = song.seconds(song.pitched["start"][0]), song.seconds(song.pitched["end"].max())
    beats = beats[np.clip(np.searchsorted(beats, start + 2 * FRAME, "right") - 1, 0, len(beats) - 2) :]
    period = beats[-1] - beats[-2]
    beats = joined(beats, np.arange(beats[-1] + period, end + 2 * period, period))
    beats[0] = min(beats[0], start)
    onset = np.searchsorted((onsets[1:] + onsets[:-1]) / 2, beats)
    # Given that there is a beat here.
    share = np.exp(np.logaddexp(0, -scores[onset, 0]) - np.logaddexp(0, -scores[onset, 1])).clip(0.02, 0.98)
    share = np.where(np.abs(onsets[onset] - beats) < 3 * FRAME, share, 0.15)
    return song.quarters(beats), np.log(share / (1 - share))[:-1]


def _best_path(strength: Scores, tempo: Scores, nearest: Indices) -> Indices:
    """Dynamic programming over (beat time, beat period): likely onsets, likely periods, and little change of tempo.

    `tempo` scores the periods at each onset, and `nearest` is each frame's onset.
    """
    frames, shortest, longest = len(strength), int(PERIODS[0]), int(PERIODS[-1])
    inertia = TEMPO_INERTIA * np.log(PERIODS, dtype=np.float32)
    # leaving[t, p]: the best score of a path with a beat at frame t and its next beat PERIODS[p] later.
    leaving, columns = np.zeros((frames, len(PERIODS)), np.float32), np.arange(len(PERIODS))
    gain = np.column_stack([tempo[np.roll(nearest, period // 2), n] for n, period in enumerate(PERIODS)])
    gain += strength[:, None]
    # Where a path that arrives at each frame of a block, by each period, left from.
    earlier = (np.arange(shortest)[:, None] + longest - PERIODS) * len(PERIODS) + columns

    def arriving(first: int, stop: int) -> Scores:
        return leaving[first - longest :].take(earlier[: stop - first]) + gain[first:stop]

    # A change costs its distance in log period, so the best shorter and longer periods are running maxima.
    for first in range(longest, frames, shortest):
        scores = arriving(first, min(first + shortest, frames))
        slowing = np.maximum.accumulate(scores + inertia, axis=1) - inertia
        quickening = np.maximum.accumulate((scores - inertia)[:, ::-1], axis=1)[:, ::-1] + inertia
        leaving[first : first + shortest] = np.maximum(slowing, quickening)
    ends = np.where(np.arange(-longest, 0)[:, None] + PERIODS >= 0, leaving[-longest:], -np.inf)
    frame, period = np.unravel_index(ends.argmax(), ends.shape)
    path = [frames - longest + int(frame) + int(PERIODS[period]), frames - longest + int(frame)]
    while path[-1] >= longest:
        period = (arriving(path[-1], path[-1] + 1)[0] - np.abs(inertia - inertia[period])).argmax()
        path.append(path[-1] - int(PERIODS[period]))
    return np.array(path[::-1])


def _snap(beats: Times, onsets: Times) -> Times:
    """Move each beat to the middle of the onsets that it nearly hits."""
    first, last = np.searchsorted(onsets, beats - 2 * FRAME), np.searchsorted(onsets, beats + 2 * FRAME)
    return np.where(last > first, onsets[np.minimum((first + last) // 2, len(onsets) - 1)], beats)
