"""Trains the convolutional classifier."""

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import trange

from tuneit.music.arrays import Probabilities
from tuneit.music.piano_roll import PITCHES
from tuneit_train.data.phrase_table import PhraseTable
from tuneit_train.hardware import Hardware
from tuneit_train.networks.cnn import GenreNet

BATCH_SIZE = 48
LEARNING_RATE = 3e-3


def two_channels(cells: Tensor) -> Tensor:
    return torch.stack([cells > 0, cells > 1], dim=1).float()


def fit_cnn(train: PhraseTable, steps: int, transpose: int, seed: int, hardware: Hardware) -> GenreNet:
    torch.manual_seed(seed)
    device = hardware.device
    network = GenreNet(int(train.labels.max()) + 1).to(device)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=max(steps, 20), pct_start=0.1)
    cells, labels = torch.from_numpy(train.cells).to(device), torch.from_numpy(train.labels).to(device)
    # Each genre is drawn equally often.
    draws = torch.multinomial(1 / labels.bincount()[labels], steps * BATCH_SIZE, replacement=True).view(steps, -1)
    scaler = hardware.scaler()
    for step in trange(steps, desc="cnn", unit="step", disable=None):
        with hardware.autocast():
            scores = network(two_channels(_transposed(cells[draws[step]], transpose)))
            loss = nn.functional.cross_entropy(scores, labels[draws[step]], label_smoothing=0.05)
        optimiser.zero_grad()
        scaler.scale(loss).backward()
        scaler.unscale_(optimiser)
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        scaler.step(optimiser)
        scaler.update()
        schedule.step()
    return network.cpu().eval()


def _transposed(cells: Tensor, most: int) -> Tensor:
    offset = torch.randint(2 * most + 1, (len(cells), 1, 1), device=cells.device)
    rows = (torch.arange(PITCHES, device=cells.device) + offset).expand_as(cells)
    return nn.functional.pad(cells, (most, most)).gather(2, rows)


@torch.no_grad()
def cnn_probabilities(network: GenreNet, table: PhraseTable) -> Probabilities:
    batches = torch.from_numpy(table.cells).split(128)
    return np.concatenate([network(two_channels(cells)).softmax(dim=1).numpy() for cells in batches])
