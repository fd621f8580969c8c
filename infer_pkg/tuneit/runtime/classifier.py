"""Runs a genre classifier over phrases."""

from typing import NamedTuple

import numpy as np

from tuneit.analysis.bars import heard_sixteenths
from tuneit.analysis.networks import Networks
from tuneit.music.arrays import Features, Indices, OnnxValue, Phrases, Probabilities
from tuneit.music.piano_roll import SOUNDING, is_played, phrases, piano_roll
from tuneit.music.song import Song, require_notes
from tuneit.runtime.devices import CPU, Session
from tuneit.runtime.manifest import FLAT_ROLL, HISTOGRAMS, ONSET_ROLL, Network

# The CNN is fastest on a CPU while a batch fits its cache; a wide matrix product and a GPU want all they can get.
SMALL_BATCH, LARGE_BATCH = 16, 1024
OTHER = "other"

Encoded = Phrases | Features  # a row for each phrase: its roll, or its histograms


class Classifier(NamedTuple):
    session: Session
    genres: list[str]
    encoding: str

    def probabilities(self, cut: Encoded) -> Probabilities:
        """(phrases, genres)."""
        return self._run(["probabilities"], cut)[0]

    def probabilities_and_features(self, cut: Phrases) -> list[OnnxValue]:
        """A CNN also gives the pooled features that it decides from."""
        return self._run(["probabilities", "features"], cut)

    def by_genre(self, probabilities: Probabilities) -> dict[str, float]:
        return by_genre(self.genres, probabilities)

    def inputs(self, cut: Encoded) -> OnnxValue:
        return (cut[:, SOUNDING].reshape(len(cut), -1) if self.encoding == FLAT_ROLL else cut).astype(np.float32, "C")

    def _run(self, outputs: list[str], cut: Encoded) -> list[OnnxValue]:
        size = SMALL_BATCH if self.session.provider == CPU and self.encoding == ONSET_ROLL else LARGE_BATCH
        batches = (self.inputs(cut[first : first + size]) for first in range(0, len(cut), size))
        results = [self.session.run_for(outputs, batch) for batch in batches]
        return [np.concatenate(output) for output in zip(*results, strict=True)]


def classes_of(network: Network) -> list[str]:
    return [*network.genres, OTHER] if network.encoding == HISTOGRAMS else network.genres


def encode(song: Song, encoding: str, networks: Networks) -> tuple[Indices, Encoded]:
    """The numbers of the phrases that hold music, and what a classifier with that encoding hears of each."""
    from tuneit.genre.histograms import phrase_histograms  # here, because a transfer needs none

    return phrase_histograms(song) if encoding == HISTOGRAMS else played_phrases(song, networks)


def played_phrases(song: Song, networks: Networks) -> tuple[Indices, Phrases]:
    """The numbers and the rolls of the phrases that hold music."""
    require_notes(song)
    cut = phrases(piano_roll(heard_sixteenths(song, networks)))
    numbers = np.flatnonzero(is_played(cut))
    return numbers, cut[numbers]


def restricted(probabilities: Probabilities, columns: list[int]) -> Probabilities:
    """Given that each phrase is of one of those classes. One that a classifier rules them all out for is a tie."""
    chosen = probabilities[:, columns] + np.finfo(np.float32).tiny
    return chosen / chosen.sum(axis=1, keepdims=True)


def by_genre(genres: list[str], probabilities: Probabilities) -> dict[str, float]:
    return dict(zip(genres, probabilities.astype(float).round(4).tolist(), strict=True))


def likeliest(probabilities: dict[str, float]) -> str:
    return max(probabilities, key=probabilities.__getitem__)
