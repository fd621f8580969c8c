"""Layers for rolls folded into beats and pitch classes, where one pattern serves every key."""

import torch
from torch import Tensor, nn

from tuneit.music.piano_roll import PHRASE_BEATS, PITCHES, STEPS_PER_BEAT

OCTAVES = PITCHES // 12


def fold(roll: Tensor) -> Tensor:
    """(batch, channels, steps, pitches) to (batch, beats, 12, channels x steps of a beat x octaves)."""
    # ONNX Runtime transposes fast only where one axis moves.
    by_beat = roll.flatten(2).unflatten(2, (-1, STEPS_PER_BEAT * PITCHES)).transpose(1, 2)
    return by_beat.flatten(2).unflatten(2, (-1, 12)).transpose(2, 3)


class IntervalMix(nn.Module):
    """A circular convolution over all twelve pitch classes, one kernel a channel."""

    intervals: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.kernel = nn.Parameter(torch.randn(width, 12) * 0.2)
        self.register_buffer("intervals", (torch.arange(12)[:, None] - torch.arange(12)) % 12, persistent=False)

    def forward(self, cells: Tensor) -> Tensor:
        """(cells, width), in which each twelve rows are one moment's."""
        return (cells.T.unflatten(1, (-1, 12)) @ self.kernel[:, self.intervals]).flatten(1).T


class FoldedBlock(nn.Module):
    """A residual block that looks at other pitch classes and at neighbouring beats of a phrase."""

    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(width)
        self.mix = IntervalMix(width)
        self.here = nn.Linear(2 * width, width)
        self.nearby = nn.Linear(width, width, bias=False)
        self.out = nn.Linear(width, width)

    def forward(self, cells: Tensor) -> Tensor:
        """(batch x beats x 12, width). On a plain matrix, ONNX Runtime joins each product to its bias."""
        normed, shift = self.norm(cells), 12 * self.dilation
        earlier, later = normed.unflatten(0, (-1, 12 * PHRASE_BEATS)).chunk(2, dim=2)
        earlier, later = (nn.functional.pad(own, (0, 0, n, -n)) for own, n in ((earlier, shift), (later, -shift)))
        heard = torch.cat([normed, self.mix(normed), earlier.flatten(0, 1), later.flatten(0, 1)], dim=1)
        weights = torch.cat([self.here.weight, self.nearby.weight], dim=1)
        return cells + self.out(torch.relu(nn.functional.linear(heard, weights, self.here.bias)))
