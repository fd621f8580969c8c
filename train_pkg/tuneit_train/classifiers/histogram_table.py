"""Labelled histograms in memory, for the ensemble."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from tuneit.genre.histograms import phrase_histograms
from tuneit.music.arrays import Features, Indices
from tuneit.music.song import Song
from tuneit_train.classifiers.noise import TRAINED_NOISE
from tuneit_train.classifiers.variations import varied
from tuneit_train.data.dataset import Dataset

MOST_SONGS = 1500  # of a genre
VARIATIONS_A_GENRE, MOST_VARIATIONS = 3000, 12
NOISE_A_SONG = 0.2  # for each song and each variation
PHRASES_A_SONG = 4  # neighbouring phrases hear much the same


@dataclass(frozen=True)
class HistogramTable:
    histograms: Features  # (phrases, features)
    labels: Indices
    songs: Indices  # which song each phrase is from


def histogram_table(songs: Iterable[tuple[Song, int]], rng: Generator | None = None) -> HistogramTable:
    """Every phrase of each labelled song, or with `rng` a few."""
    rows, labels = [], []
    for song, label in songs:
        own = phrase_histograms(song)[1]
        rows.append(own[rng.permutation(len(own))[:PHRASES_A_SONG]] if rng else own)
        labels.append(label)
    sizes = list(map(len, rows))
    return HistogramTable(np.concatenate(rows), np.repeat(labels, sizes), np.repeat(np.arange(len(sizes)), sizes))


def labelled_songs(data: Dataset, genres: list[str], split: str) -> Iterator[tuple[Song, int]]:
    return ((song, label) for label, genre in enumerate(genres) for song in data.songs(genre, split))


def training_songs(data: Dataset, genres: list[str], rng: Generator) -> Iterator[tuple[Song, int]]:
    """Each song, its variations, and noise as a last class. A small genre gets more variations."""
    for label, genre in enumerate(genres):
        count = len(data.entries(genre, "train", MOST_SONGS))
        variations = min(round(VARIATIONS_A_GENRE / count), MOST_VARIATIONS)
        for song in tqdm(data.songs(genre, "train", count), genre, count, unit="song", disable=None):
            for version in (song, *(varied(song, rng) for _ in range(variations))):
                yield version, label
                if rng.random() < NOISE_A_SONG:
                    yield TRAINED_NOISE[rng.integers(len(TRAINED_NOISE))](rng, version), len(genres)
