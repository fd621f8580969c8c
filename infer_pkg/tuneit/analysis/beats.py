"""Finds the beat of a performance that was recorded without a click."""

import numpy as np

from tuneit.music.arrays import (
    Floats,
    Indices,
    Notes,
    Scores,
    Times,
)
from tuneit.music.song import Song

SUBDIVISIONS = np.array([1, 2, 3, 4, 6, 8, 12])
ON_GRID = 0.17
FEWEST_ONSETS = 24
LONGEST_TRACKED_SECONDS = 4 * 3600

FRAME = 0.02
PERIODS = np.arange(14, 62)  # in frames: 214 to 49 beats a minute
USUAL_PERIOD = 28
TEMPO_PRIOR = 0.6
TEMPO_INERTIA = 30.0
MISSED_BEAT = 0.5
HALF_BEAT = 0.25


def is_free_time(song: Song) -> bool:
    """Whether the onsets ignore every subdivision of the file's own beat."""
    onsets = np.unique(song.pitched["start"])
    if len(onsets) < FEWEST_ONSETS or song.seconds(song.pitched["end"].max()) > LONGEST_TRACKED_SECONDS:
        return False
    agreement = np.cos(2 * np.pi * SUBDIVISIONS[:, None] * (song.notes["start"] % 1)).mean(axis=1)
    return bool(agreement.max() < ON_GRID + 1 / np.sqrt(len(onsets)))


def track_beats(song: Song) -> Times:
    """Beat times in quarter notes, from at or before the first note to after the last.

    Dynamic programming over (beat time, beat period) finds the path that lands on strong onsets with the least change
    of tempo.
    """
    notes = song.pitched
    start, end = song.seconds(notes["start"]), song.seconds(notes["end"])
    origin = start[0] - PERIODS[-1] * FRAME
    strength = _onset_strength(notes, start - origin, end - start)
    beats = origin + FRAME * _best_path(strength)
    beats = _snap(beats, start)
    beats = beats[max(np.searchsorted(beats, start[0] + FRAME, "right") - 1, 0) :]
    period = beats[-1] - beats[-2]
    beats = np.append(beats, np.arange(beats[-1] + period, end.max() + 2 * period, period))
    beats[0] = np.clip(beats[0], 0, start[0])
    return song.quarters(beats)


def _onset_strength(notes: Notes, start: Times, duration: Times) -> Floats:
    # Long, loud and low notes tend to fall on the beat.
    weight = np.sqrt(np.minimum(duration, 1.0)) * (notes["velocity"] + 30) * np.where(notes["pitch"] < 52, 1.7, 1.0)
    frames = np.rint(start / FRAME).astype(int)
    strength = np.bincount(frames, weight, frames[-1] + 2 * PERIODS[-1])
    strength = np.convolve(strength, [0.35, 0.8, 1, 0.8, 0.35], "same") ** 0.7
    window = np.hanning(min(301, len(strength)))
    level = np.sqrt(np.convolve(strength**2, window / window.sum(), "same"))
    return strength / (level + 0.1 * level.mean())


def _best_path(strength: Floats) -> Indices:
    frames, shortest, longest = len(strength), int(PERIODS[0]), int(PERIODS[-1])
    log_period = np.log(PERIODS)
    change_cost = (TEMPO_INERTIA * np.abs(log_period[:, None] - log_period) ** 1.5).astype(np.float32)
    prior = TEMPO_PRIOR * (log_period - np.log(USUAL_PERIOD)) ** 2 + MISSED_BEAT
    weight = np.sqrt(PERIODS / USUAL_PERIOD)
    # leaving[t, p]: the best score of a path with a beat at frame t and its next beat PERIODS[p] later.
    leaving = np.zeros((frames, len(PERIODS)), np.float32)
    columns, halves, thirds = np.arange(len(PERIODS)), PERIODS // 2, PERIODS // 3

    def arriving(now: Indices | int) -> Scores:
        """The score of a beat at this frame, for each period that may have led to it."""
        between = np.maximum(strength[now - halves], strength[now - thirds])
        gain = weight * (strength[now] + HALF_BEAT * between - prior)
        return (leaving[now - PERIODS, columns] + gain).astype(np.float32)

    # numpy takes a maximum over the first axis far faster than it says where that was, so only the way back asks.
    for first in range(longest + 1, frames, shortest):
        scores = arriving(np.arange(first, min(first + shortest, frames))[:, None])
        leaving[first : first + shortest] = (scores.T.copy()[:, :, None] - change_cost[:, None]).max(axis=0)
    frame, period = np.unravel_index(leaving[-longest:].argmax(), (longest, len(PERIODS)))
    path = [frames - longest + int(frame)]
    while path[-1] > longest:
        period = (arriving(path[-1]) - change_cost[period]).argmax()
        path.append(path[-1] - int(PERIODS[period]))
    return np.array(path[::-1])


def _snap(beats: Times, onsets: Times) -> Times:
    """Move each beat to the middle of the onsets that it nearly hits."""
    first, last = np.searchsorted(onsets, beats - 2 * FRAME), np.searchsorted(onsets, beats + 2 * FRAME)
    return np.where(last > first, onsets[np.minimum((first + last) // 2, len(onsets) - 1)], beats)
