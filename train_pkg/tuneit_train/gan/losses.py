"""The losses of the paper, as its text gives them, and two of ours."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from tuneit.music.measures import HARMONY_STRIDE, HARMONY_WINDOW


def fooling_loss(verdict_on_fake: Tensor) -> Tensor:
    return (verdict_on_fake.float() - 1).square().mean()


def discriminator_loss(verdict_on_real: Tensor, verdict_on_fake: Tensor) -> Tensor:
    return ((verdict_on_real.float() - 1).square().mean() + verdict_on_fake.float().square().mean()) / 2


def triplet_loss(fake: Tensor, target: Tensor, source: Tensor, margin: float) -> Tensor:
    """Squared distances over the whole phrase, divided by its steps: a margin of 1 is one note in every step."""

    def distance(other: Tensor) -> Tensor:
        return (fake[:, 0] - other[:, 0]).square().sum(dim=2).mean(dim=1)

    return torch.relu(distance(target) - distance(source) + margin).mean()


def classification_loss(classifier: Callable[[Tensor], Tensor], fake: Tensor, genre: int) -> Tensor:
    return -classifier(with_onsets(fake)).float().log_softmax(dim=1)[:, genre].mean()


def chroma_loss(fake: Tensor, real: Tensor) -> Tensor:
    """One minus harmony kept."""
    ours, theirs = (
        nn.functional.avg_pool1d(chroma(roll).transpose(1, 2), HARMONY_WINDOW, HARMONY_STRIDE) for roll in (fake, real)
    )
    sounds = theirs.sum(dim=1) > 0
    return ((1 - torch.cosine_similarity(ours, theirs, dim=1, eps=0.05)) * sounds).sum() / sounds.sum().clamp(min=1)


def chroma(roll: Tensor) -> Tensor:
    return roll[:, 0].unflatten(2, (-1, 12)).sum(dim=2)


def with_onsets(roll: Tensor) -> Tensor:
    """A two-channel roll. In a one-channel roll a note starts wherever its pitch was silent before."""
    if roll.shape[1] == 2:
        return roll
    return torch.cat([roll, torch.relu(roll - nn.functional.pad(roll, (0, 0, 1, 0))[:, :, :-1])], dim=1)
