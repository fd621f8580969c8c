"""Runs a genre classifier over phrases."""

from dataclasses import dataclass

import numpy as np

from tuneit.analysis.bars import heard_sixteenths
from tuneit.analysis.networks import Networks
from tuneit.music.arrays import (
    Indices,
    OnnxValue,
    Phrases,
    Probabilities,
)
from tuneit.music.piano_roll import SOUNDING, is_played, phrases, piano_roll
from tuneit.music.song import Song, require_notes
from tuneit.runtime.devices import CPU, Session
from tuneit.runtime.manifest import FLAT_ROLL

# The CNN is fastest on a CPU while a batch fits its cache; a wide matrix product and a GPU want all they can get.
SMALL_BATCH, LARGE_BATCH = 16, 1024


@dataclass(frozen=True)
class Classifier:
    session: Session
    genres: list[str]
    encoding: str

    def probabilities(self, cut: Phrases) -> Probabilities:
        """(phrases, 2, 64, 84) to (phrases, genres)."""
        return self._run(["probabilities"], cut)[0]

    def probabilities_and_features(self, cut: Phrases) -> list[OnnxValue]:
        """A CNN also gives the pooled features that it decides from."""
        return self._run(["probabilities", "features"], cut)

    def by_genre(self, probabilities: Probabilities) -> dict[str, float]:
        return {genre: round(value, 4) for genre, value in zip(self.genres, probabilities.tolist(), strict=True)}

    def inputs(self, cut: Phrases) -> OnnxValue:
        return (cut[:, SOUNDING].reshape(len(cut), -1) if self.encoding == FLAT_ROLL else cut).astype(np.float32, "C")

    def _run(self, outputs: list[str], cut: Phrases) -> list[OnnxValue]:
        size = SMALL_BATCH if self.session.provider == CPU and self.encoding != FLAT_ROLL else LARGE_BATCH
        batches = (self.inputs(cut[first : first + size]) for first in range(0, len(cut), size))
        results = [self.session.run_for(outputs, batch) for batch in batches]
        return [np.concatenate(output) for output in zip(*results, strict=True)]


def played_phrases(song: Song, networks: Networks) -> tuple[Indices, Phrases]:
    """The numbers and the rolls of the phrases that hold music."""
    require_notes(song)
    cut = phrases(piano_roll(heard_sixteenths(song, networks)))
    numbers = np.flatnonzero(is_played(cut))
    return numbers, cut[numbers]


def likeliest(probabilities: dict[str, float]) -> str:
    return max(probabilities, key=probabilities.__getitem__)
