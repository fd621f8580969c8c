"""How well a classifier does, in percent unless a name says otherwise."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tuneit.music.arrays import Indices, Probabilities
from tuneit.runtime.classifier import restricted
from tuneit_train.classifiers.histogram_table import HistogramTable, histogram_table
from tuneit_train.classifiers.noise import TRAINED_NOISE, UNSEEN_NOISE, Noise
from tuneit_train.classifiers.paper import genre_accuracy
from tuneit_train.data.dataset import Dataset
from tuneit_train.data.phrase_table import PhraseTable

Table = PhraseTable | HistogramTable

PAPERS_GENRES = ("classic", "jazz", "pop")
CONFIDENCE_BINS = 10
NOISE_SONGS_A_GENRE = 25


def accuracies(probabilities: Probabilities, table: Table, genres: list[str]) -> dict[str, Any]:
    """By phrase, and by song if a song has several."""

    def summary(odds: Probabilities, labels: Indices) -> dict[str, float]:
        predicted = odds.argmax(axis=1)
        by_genre = genre_accuracy(predicted, labels)
        rows = {"all": np.mean(predicted == labels), "mean": by_genre.mean()} | dict(zip(genres, by_genre, strict=True))
        return {name: _percent(value) for name, value in rows.items()}

    scores = {"phrases": summary(probabilities, table.labels)}
    if table.songs[-1] + 1 < len(table.songs):
        scores["songs"] = summary(*by_song(probabilities, table))
    return scores


def song_figures(probabilities: Probabilities, table: Table, genres: list[str]) -> dict[str, float]:
    """Of a classifier whose last class is `other`."""
    odds, labels = by_song(probabilities, table)
    figures = {
        "calibration_error": round(calibration_error(odds, labels), 3),
        "real_songs_called_other": _called_other(odds),
    }
    if set(PAPERS_GENRES) < set(genres):
        columns = list(map(genres.index, PAPERS_GENRES))
        chosen = np.take(columns, by_song(restricted(probabilities, columns), table)[0].argmax(axis=1))
        figures["mean_among_classic_jazz_pop"] = _percent(genre_accuracy(chosen, labels)[columns].mean())
    return figures


def noise_figures(
    predict: Callable[[HistogramTable], Probabilities], data: Dataset, genres: list[str], split: str
) -> dict[str, dict[str, float]]:
    """How much of each kind of noise is called `other`."""
    real = [song for genre in genres for song in data.songs(genre, split, NOISE_SONGS_A_GENRE)]
    rng = np.random.default_rng(list(split.encode()))

    def called_other(noise: Noise) -> float:
        table = histogram_table((noise(rng, song), len(genres)) for song in real)
        return _called_other(by_song(predict(table), table)[0])

    return {
        name: {noise.__name__: called_other(noise) for noise in kinds}
        for name, kinds in (("noise_called_other", TRAINED_NOISE), ("unseen_noise_called_other", UNSEEN_NOISE))
    }


def by_song(probabilities: Probabilities, table: Table) -> tuple[Probabilities, Indices]:
    """Each song's mean over its phrases, and its label."""
    _, firsts, sizes = np.unique(table.songs, return_index=True, return_counts=True)
    return np.add.reduceat(probabilities, firsts) / sizes[:, None], table.labels[firsts]


def calibration_error(probabilities: Probabilities, labels: Indices) -> float:
    """The expected calibration error, from 0 to 1: how far the likeliest class's probability is from its accuracy."""
    confidence, is_right = probabilities.max(axis=1), probabilities.argmax(axis=1) == labels
    bins = np.minimum(confidence * CONFIDENCE_BINS, CONFIDENCE_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidence - is_right)).sum() / len(labels))


def _called_other(probabilities: Probabilities) -> float:
    return _percent(np.mean(probabilities.argmax(axis=1) == probabilities.shape[1] - 1))


def _percent(share: float | np.floating[Any]) -> float:
    return round(100 * float(share), 2)
