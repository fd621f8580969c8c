"""Counts the unrelated songs in which a pattern has close relatives, which tells an idiom from somebody's riff."""

from collections import defaultdict

import numpy as np

from tuneit.music.arrays import Features, Ints
from tuneit.styles.band_notes import ACCOMPANIMENT
from tuneit.styles.bar_vectors import unit

CLOSE = 0.8  # the cosine between two bar vectors
FEWEST_RELATIVES = 3
COMMONEST = 12  # patterns of each part, which stand for it


class Relatives:
    def __init__(self, songs: list[Features], groups: list[int]) -> None:
        """Each song's bar vectors, and its group. Songs of one group are related."""
        found: dict[tuple[int, int], list[tuple[int, Features]]] = defaultdict(list)
        for group, song in sorted(zip(groups, songs, strict=True), key=lambda pair: pair[0]):
            for part, bars in enumerate(song):
                patterns, _, counts = _distinct(bars[bars.any(axis=1)])
                if len(patterns):
                    found[_role(part, bars)].append(
                        (group, unit(patterns[np.argsort(-counts, kind="stable")[:COMMONEST]]))
                    )
        self._patterns = {role: np.concatenate([patterns for _, patterns in own]) for role, own in found.items()}
        self._groups = {
            role: np.concatenate([[group] * len(patterns) for group, patterns in own]) for role, own in found.items()
        }

    def count(self, song: Features, group: int) -> Ints:
        """(parts, bars): in how many other groups."""
        counts = np.zeros(song.shape[:2], int)
        for part, bars in enumerate(song):
            if bars.any() and (role := _role(part, bars)) in self._patterns:
                (patterns, rows, _), groups = _distinct(bars), self._groups[role]
                pattern, other = np.nonzero(unit(patterns) @ self._patterns[role].T >= CLOSE)
                is_new = (np.diff(pattern, prepend=-1) != 0) | (np.diff(groups[other], prepend=group) != 0)
                counts[part] = np.bincount(pattern[is_new & (groups[other] != group)], minlength=len(patterns))[rows]
        return counts


def _role(part: int, bars: Features) -> tuple[int, int]:
    return min(part, ACCOMPANIMENT), bars.shape[1]


def _distinct(bars: Features) -> tuple[Features, Ints, Ints]:
    packed = np.packbits(bars > 0, axis=1)
    _, first, rows, counts = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), True, True, True)
    return bars[first], rows, counts
