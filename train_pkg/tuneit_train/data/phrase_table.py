"""Labelled phrases in memory, for the classifiers."""

from dataclasses import dataclass

import numpy as np

from tuneit.music.arrays import Features, Indices, Ints
from tuneit.music.piano_roll import ONSET, SOUNDING
from tuneit_train.data.dataset import Dataset


@dataclass(frozen=True)
class PhraseTable:
    cells: Ints  # (phrases, 64, 84): 0 silent, 1 held, 2 struck
    labels: Indices
    songs: Indices  # which song each phrase is from

    def flat(self) -> Features:
        """The paper's features: the one-channel roll as a vector."""
        return (self.cells > 0).reshape(len(self.cells), -1).astype(np.float32)

    def balanced(self, seed: int) -> "PhraseTable":
        """As many phrases of each genre as the smallest has."""
        rng, size = np.random.default_rng(seed), np.bincount(self.labels).min()
        rows = np.concatenate(
            [rng.permutation(np.flatnonzero(self.labels == k))[:size] for k in np.unique(self.labels)]
        )
        return PhraseTable(self.cells[rows], self.labels[rows], self.songs[rows])


def load_phrases(data: Dataset, genres: list[str], split: str, per_song: int | None = None) -> PhraseTable:
    """`per_song` keeps long pieces from outweighing the rest."""
    rng = np.random.default_rng(0)
    cells, labels = [], []
    for label, genre in enumerate(genres):
        for entry in data.entries(genre, split):
            cut = data.phrases(entry)
            cut = cut[np.sort(rng.permutation(len(cut))[:per_song])].view(np.uint8)
            cells.append(cut[:, SOUNDING] + cut[:, ONSET])
            labels.append(label)
    sizes = [len(cut) for cut in cells]
    return PhraseTable(np.concatenate(cells), np.repeat(labels, sizes), np.repeat(np.arange(len(sizes)), sizes))
