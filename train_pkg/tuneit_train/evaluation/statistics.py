"""Distances between sets of phrases, and intervals that respect their grouping into songs."""

from collections.abc import Iterable

import numpy as np

from tuneit.music.arrays import Features, Floats

RESAMPLES = 200

Gaussian = tuple[Floats, Floats]  # mean and covariance


class Moments:
    """Running sums of each song's features, so that any resampling of the songs costs one matrix product."""

    def __init__(self, songs: list[Features]) -> None:
        self.counts = np.array([len(features) for features in songs], float)
        self.sums = np.array([features.sum(axis=0, dtype=float) for features in songs])
        self.products = np.array([(features.T.astype(float) @ features).ravel() for features in songs])

    def gaussian(self, weights: Floats | None = None) -> Gaussian:
        weights = np.ones(len(self.counts)) if weights is None else weights
        count = max(weights @ self.counts, 1)
        mean = weights @ self.sums / count
        return mean, (weights @ self.products).reshape(len(mean), -1) / count - np.outer(mean, mean)


def frechet_distances(goal: Gaussian, others: Iterable[Gaussian]) -> Floats:
    values, vectors = np.linalg.eigh(goal[1])
    root = vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T

    def distance(mean: Floats, covariance: Floats) -> float:
        shared = np.sqrt(np.maximum(np.linalg.eigvalsh(root @ covariance @ root), 0)).sum()
        return float(np.square(goal[0] - mean).sum() + np.trace(goal[1] + covariance) - 2 * shared)

    return np.array([distance(*other) for other in others])


def resamples(songs: int) -> Floats:
    """How many times each song counts: once in the first row, and as in a bootstrap draw in each of the others."""
    draws = np.random.default_rng(0).multinomial(songs, np.full(songs, 1 / songs), RESAMPLES)
    return np.vstack([np.ones(songs), draws])


def with_interval(statistic: Floats) -> list[float]:
    """[value, low, high]: a 95% interval, from a statistic's value for each of the resamples."""
    return [round(float(value), 4) for value in (statistic[0], *np.percentile(statistic[1:], [2.5, 97.5]))]


def mean_with_interval(values: list[Floats]) -> list[float] | None:
    """The mean of every song's values together. Values that are not numbers do not count."""
    sums, counts = np.array([(np.nansum(own), np.isfinite(own).sum()) for own in values]).T
    if not counts.any():
        return None
    weights = resamples(len(values))
    return with_interval(weights @ sums / np.maximum(weights @ counts, 1))
