"""Scores beat tracking on gridded songs that have been baked into free time.

Usage: python benchmarks/beat_tracking.py DATA [SPLIT]
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from tuneit.analysis.bars import find_grid
from tuneit.analysis.beats import is_free_time
from tuneit_train.data.dataset import Dataset

SONGS_A_GENRE = 30
TOLERANCE = 0.07


def baked(song, rng):
    """The song's tempo map, with a slow drift of 5% and 12 ms of looseness, written into its ticks at 120 a minute."""
    knots = np.arange(0, song.length + 16, 8.0)
    pace = np.exp(rng.normal(0, 0.05, len(knots)))
    drifted = np.cumsum(np.diff(song.seconds(knots), prepend=0) * pace) + rng.uniform(0.5, 1)

    def seconds(quarters):
        return np.interp(song.seconds(quarters), song.seconds(knots), drifted)

    notes, looseness = song.notes.copy(), rng.normal(0, 0.012, len(song.notes))
    for edge in ("start", "end", "held"):
        notes[edge] = 2 * (seconds(notes[edge]) + looseness)
    beats = find_grid(song).times
    beats = beats[(beats >= song.pitched["start"][0]) & (beats <= song.pitched["start"][-1])]
    return replace(song, notes=notes[np.argsort(notes["start"])], events=[]), seconds(beats)


def f_measure(found, truth):
    found = found[(found > truth[0] - TOLERANCE) & (found < truth[-1] + TOLERANCE)]
    double = np.interp(np.arange(2 * len(truth) - 1) / 2, np.arange(len(truth)), truth)
    scores = []
    for beats in (truth, double, truth[::2], truth[1::2]):
        hits = np.sum(np.searchsorted(found, beats + TOLERANCE) > np.searchsorted(found, beats - TOLERANCE))
        scores.append(2 * hits / (len(found) + len(beats)))
    return max(scores)


def main(folder, split="test"):
    data, rng, result = Dataset(Path(folder)), np.random.default_rng(0), {}
    for genre in data.genres:
        rows = []
        for song in data.songs(genre, split, SONGS_A_GENRE):
            free, truth = baked(song, rng)
            rows.append((is_free_time(free), f_measure(free.seconds(find_grid(free).times), truth)))
        result[genre] = dict(zip(("recognised", "f_measure"), np.mean(rows, axis=0).round(3).tolist(), strict=True))
    print(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
