"""Distances between sets of phrases, and intervals that respect their grouping into songs."""

from collections.abc import Callable

import numpy as np

from tuneit.song import Array

RESAMPLES = 200


class Moments:
    """Running sums of each song's features, so that any resampling of the songs costs one matrix product."""

    def __init__(self, songs: list[Array]) -> None:
        self.counts = np.array([len(features) for features in songs], float)
        self.sums = np.array([features.sum(axis=0, dtype=float) for features in songs])
        self.products = np.array([(features.T.astype(float) @ features).ravel() for features in songs])

    def gaussian(self, weights: Array | None = None) -> tuple[Array, Array]:
        weights = np.ones(len(self.counts)) if weights is None else weights
        count = max(weights @ self.counts, 1)
        mean = weights @ self.sums / count
        return mean, (weights @ self.products).reshape(len(mean), -1) / count - np.outer(mean, mean)


def frechet_distance(first: tuple[Array, Array], second: tuple[Array, Array]) -> float:
    (mean_a, covariance_a), (mean_b, covariance_b) = first, second
    values, vectors = np.linalg.eigh(covariance_a)
    root = vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T
    shared = np.sqrt(np.maximum(np.linalg.eigvalsh(root @ covariance_b @ root), 0)).sum()
    return float(np.square(mean_a - mean_b).sum() + np.trace(covariance_a + covariance_b) - 2 * shared)


def with_interval(statistic: Callable[[Array], float], songs: int) -> list[float]:
    """[value, low, high]: a 95% bootstrap interval. `statistic` takes how many times each song counts."""
    draws = np.random.default_rng(0).multinomial(songs, np.full(songs, 1 / songs), RESAMPLES)
    low, high = np.percentile([statistic(weights) for weights in draws], [2.5, 97.5])
    return [round(float(value), 4) for value in (statistic(np.ones(songs)), low, high)]


def mean_with_interval(values: list[Array]) -> list[float] | None:
    """The mean of every song's values together. Values that are not numbers do not count."""
    sums, counts = np.array([(np.nansum(own), np.isfinite(own).sum()) for own in values]).T
    if not counts.any():
        return None
    return with_interval(lambda weights: weights @ sums / max(weights @ counts, 1), len(values))
