"""What the training loop needs to know of an analysis network."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, ClassVar

import mido
import numpy as np
import torch
from torch import Tensor, nn

from tuneit.music.arrays import OnnxValue
from tuneit.music.song import Song
from tuneit_train.data.labelled import Labelled, Piece

UNKNOWN = -100  # a target that no loss counts
Example = tuple[OnnxValue, ...]  # the network's inputs, then its targets


class Task(ABC):
    shares: ClassVar[dict[str, float]]  # how often each collection is drawn
    inputs: ClassVar[tuple[str, ...]] = ("features",)
    steps: ClassVar[int]
    batch_size: ClassVar[int]
    frames: ClassVar[int]  # the length of an example
    reuses: ClassVar[int] = 2  # encoding a song costs as much as learning from it, so it gives several stretches

    @staticmethod
    @abstractmethod
    def network(features: int) -> nn.Module: ...

    @abstractmethod
    def load(self, data: Labelled, piece: Piece) -> Any:
        """The piece with its labels, or None if it has none for this task."""

    @abstractmethod
    def example(self, loaded: Any, collection: str, rng: np.random.Generator) -> Example:
        """The piece, changed at random as real files differ."""

    @abstractmethod
    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor: ...

    def batch(self, examples: list[Example], rng: np.random.Generator) -> list[Tensor]:
        """A stretch of each example, often its very start or end. Short ones are padded."""
        features = np.zeros((len(examples), self.frames, *examples[0][0].shape[1:]), np.float32)
        targets = np.full((len(examples), self.frames, *examples[0][1].shape[1:]), UNKNOWN)
        for row, (own, labels) in enumerate(examples):
            spare = max(len(own) - self.frames, 0)
            first = int(np.clip(rng.integers(-self.frames // 3, spare + self.frames // 3), 0, spare))
            features[row, : len(own)], targets[row, : len(own)] = (
                values[first : first + self.frames] for values in (own, labels)
            )
        return [torch.from_numpy(features), torch.from_numpy(targets)]


def cross_entropy(scores: Tensor, targets: Tensor) -> Tensor:
    """Over the last axis, and 0 if nothing is known."""
    total = nn.functional.cross_entropy(scores.flatten(0, -2), targets.flatten(), reduction="sum")
    return total / (targets != UNKNOWN).sum().clamp(min=1)


def binary_entropy(odds: Tensor, targets: Tensor) -> Tensor:
    return cross_entropy(torch.stack([torch.zeros_like(odds), odds], dim=-1), targets)


def at_tempo(song: Song, factor: float) -> Song:
    """A steady tempo, that many times the song's usual one."""
    seconds = float(np.diff(song.seconds(song.notes["start"][[0, -1]] + [0, 1]))[0] / (np.ptp(song.notes["start"]) + 1))
    return replace(
        song, events=[(0.0, mido.MetaMessage("set_tempo", tempo=min(round(1e6 * seconds / factor), 2**24 - 1)))]
    )


def stretch_of(song: Song, notes: int, rng: np.random.Generator) -> Song:
    """About so many notes in a row, which saves encoding what no batch would hold."""
    spare = max(len(song.notes) - notes, 0)
    first = int(np.clip(rng.integers(-notes // 3, spare + notes // 3), 0, spare))
    return replace(song, notes=song.notes[first : first + notes])
