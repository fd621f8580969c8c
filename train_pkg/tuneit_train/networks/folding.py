"""Layers for rolls folded into beats and pitch classes, where one pattern serves every key."""

import torch
from torch import Tensor, nn

from tuneit.music.piano_roll import PITCHES, STEPS_PER_BEAT

OCTAVES = PITCHES // 12


def fold(roll: Tensor) -> Tensor:
    """(batch, channels, steps, pitches) to (batch, beats, 12, channels x steps of a beat x octaves)."""
    split = roll.unflatten(3, (OCTAVES, 12)).unflatten(2, (-1, STEPS_PER_BEAT))
    return split.permute(0, 2, 5, 1, 3, 4).flatten(3)


class IntervalMix(nn.Module):
    """A circular convolution over all twelve pitch classes, one kernel a channel."""

    intervals: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.kernel = nn.Parameter(torch.randn(width, 12) * 0.2)
        self.register_buffer("intervals", (torch.arange(12)[:, None] - torch.arange(12)) % 12, persistent=False)

    def forward(self, cells: Tensor) -> Tensor:
        by_channel = cells.flatten(0, 1).permute(2, 0, 1)
        return (by_channel @ self.kernel[:, self.intervals]).permute(1, 2, 0).reshape(cells.shape)


class FoldedBlock(nn.Module):
    """A residual block on (batch, beats, 12, width) that looks at other pitch classes and at neighbouring beats."""

    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(width)
        self.mix = IntervalMix(width)
        self.here = nn.Linear(2 * width, width)
        self.nearby = nn.Linear(width, width, bias=False)
        self.out = nn.Linear(width, width)

    def forward(self, cells: Tensor) -> Tensor:
        normed = self.norm(cells)
        earlier, later = nn.functional.pad(normed, (0, 0, 0, 0, self.dilation, self.dilation)).chunk(2, dim=3)
        nearby = torch.cat([earlier[:, : -2 * self.dilation], later[:, 2 * self.dilation :]], dim=3)
        return cells + self.out(
            torch.relu(self.here(torch.cat([normed, self.mix(normed)], dim=3)) + self.nearby(nearby))
        )
