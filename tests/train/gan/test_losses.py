import math

import pytest
import torch
from torch import tensor

from tuneit_train.gan import losses
from tuneit_train.gan.objectives import FakePool
from tuneit_train.gan.translators import RollTranslator


def roll(*pitches):
    cells = torch.zeros(1, 1, 64, 84)
    cells[..., list(pitches)] = 1
    return cells


def test_least_squares_losses():
    assert losses.fooling_loss(tensor([0.0, 0.5])) == (1 + 0.25) / 2
    assert losses.discriminator_loss(tensor([1.0, 0.0]), tensor([0.5, 0.5])) == (0.5 + 0.25) / 2


def test_triplet_loss_squares_distances_over_the_whole_phrase():
    assert losses.triplet_loss(roll(0), target=roll(1, 2), source=roll(0, 3), margin=1) == 3 - 1 + 1
    assert losses.triplet_loss(roll(0) / 2, target=roll(), source=roll(0), margin=1) == 0.25 - 0.25 + 1
    assert losses.triplet_loss(roll(0), target=roll(0), source=roll(1), margin=1) == 0


def test_chroma_loss_ignores_octaves():
    assert losses.chroma_loss(roll(12, 4), roll(0, 7)) == pytest.approx(0.5)


def test_classification_loss_is_cross_entropy_of_the_target():
    assert losses.classification_loss(lambda _: tensor([[1.0, 3.0]]).log(), roll(0), 0) == pytest.approx(math.log(4))


def test_identity_and_cycle_losses_are_mean_absolute_error():
    translator, batch = RollTranslator("resnet6", 2, 1), {"roll": roll(0)[0]}
    translator.networks[0] = torch.nn.Identity()
    assert translator.rebuild_loss(batch, 0) == 0
    assert translator.rebuild_loss(batch, 0, via=roll(1)) == pytest.approx(2 / 84)


def test_the_pool_mixes_in_older_fakes():
    torch.manual_seed(0)
    pool = FakePool(8, 1)
    assert (pool(torch.ones(8, 1, 64, 84)) == 1).all()
    assert set(pool(torch.full((8, 1, 64, 84), 2.0)).flatten().tolist()) == {1, 2}
