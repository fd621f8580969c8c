"""Fits the weights in tuneit.analysis.tune_traits on training songs that say where their tune is, and prints them.

The data's split depends on the tunes found, so a refit draws other songs and gives somewhat different weights.

Usage: python recipes/melody_weights.py DATA
"""

import re
import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from tuneit.analysis.melody import BASS_LINE_COST, is_bass_line, names_a_melody
from tuneit.analysis.tune_traits import channel_traits, is_orchestral, lyric_times, share_sung
from tuneit.music.skyline import on_top
from tuneit_train.data.dataset import Dataset

LEADER = re.compile(r"sopran|(violin[oie]?s?|vln?\.?)\W*(1|i)\b|(1st|first)\W*(violin|vln)", re.I)
SOLOIST = re.compile("solo|princip", re.I)
# In an orchestra most labels are first violins, whose instrument and seat would give the answer away.
GIVEAWAYS = ("wind_or_lead", "pad_or_strings", "off_centre")
MOST_SONGS = {"classic": 1200}
CHANNELS, SHRINKAGE = 16, 0.15


def labels(song, lines):
    """Which top lines are the tune, by a melody track's name, the lyrics or an orchestral leader's name."""

    def named(test):
        tracks = [track for track in song.track_names if test(song.track_name(track))]
        return np.array([np.isin(line["track"], tracks).sum() for line in lines])

    if (sizes := named(names_a_melody)).any():
        return sizes >= 0.6 * sizes.max()
    lyrics = lyric_times(song)
    sung = np.array([share_sung(line, lyrics) for line in lines])
    if sung.max() > 0.7:
        return sung > sung.max() - 0.02
    leaders = named(LEADER.search) > 0
    return (leaders | (named(SOLOIST.search) > 0)) & leaders.any() & is_orchestral(song)


def examples(data, split):
    """The traits' names, and the songs of bands and of orchestras as traits, fixed scores and labels by channel."""
    rows = [], []
    for genre in data.genres:
        for song in data.songs(genre, split, MOST_SONGS.get(genre)):
            notes, channels = song.pitched, np.unique(song.pitched["channel"]).tolist()
            parts = [notes[notes["channel"] == channel] for channel in channels]
            lines = [part[on_top(part)] for part in parts]
            has_tune, column = labels(song, lines), is_orchestral(song)
            if has_tune.any() and not has_tune.all():
                hidden, is_top = dict.fromkeys(GIVEAWAYS if column else (), 0.0), on_top(notes)
                traits = [channel_traits(song, line, is_top) | hidden for line in lines]
                values, absent = [list(row.values()) for row in traits], (0, CHANNELS - len(parts))
                fixed = np.pad([-BASS_LINE_COST * is_bass_line(part) for part in parts], absent, constant_values=-1e3)
                rows[column].append((np.pad(values, (absent, (0, 0))), fixed, np.pad(has_tune, absent)))
    return list(traits[0]), [list(map(np.array, zip(*own, strict=True))) for own in rows]


def fit(traits, fixed, has_tune):
    def cost(weights):
        chances = softmax(traits @ weights + fixed, axis=1)
        right = (chances + 1e-12) * has_tune
        total = right.sum(axis=1, keepdims=True)
        slope = np.einsum("sc,sct->t", chances - right / total, traits)
        return SHRINKAGE * weights @ weights - np.log(total).sum(), 2 * SHRINKAGE * weights + slope

    return minimize(cost, np.zeros(traits.shape[2]), jac=True).x


def main(folder):
    data = Dataset(Path(folder))
    (names, train), (_, validation) = examples(data, "train"), examples(data, "validation")
    columns = [fit(*own) for own in train]
    for name, *weights in zip(names, *columns, strict=True):
        print('    "{}": ({:z.1f}, {:z.1f}),'.format(name, *weights))
    for weights, own, (traits, fixed, has_tune) in zip(columns, train, validation, strict=True):
        found = has_tune[np.arange(len(has_tune)), (traits @ weights + fixed).argmax(axis=1)]
        print(f"Fitted on {len(own[0])} songs; right in {found.sum()} of {len(found)} validation songs.")


if __name__ == "__main__":
    main(*sys.argv[1:])
