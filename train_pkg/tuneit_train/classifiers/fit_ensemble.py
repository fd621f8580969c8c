"""Trains the ensemble classifier, and calibrates it."""

import numpy as np
import torch
from torch import nn
from tqdm import trange

from tuneit.music.arrays import Probabilities
from tuneit_train.classifiers.figures import by_song
from tuneit_train.classifiers.histogram_table import HistogramTable
from tuneit_train.hardware import Hardware
from tuneit_train.networks.ensemble import Ensemble

BATCH_SIZE = 128
LEARNING_RATE, WEIGHT_DECAY = 2e-3, 1.5
LEAST_SPREAD = 0.03  # or a feature that is nearly always 0 would shout
# A network learns a small genre's songs by heart and then expects too few new ones, so they are drawn a little more.
BALANCE = 1.3
TEMPERATURES = np.geomspace(0.4, 2.5, 25)


def fit_ensemble(train: HistogramTable, classes: int, steps: int, seed: int, hardware: Hardware) -> Ensemble:
    torch.manual_seed(seed)
    rows, labels = (torch.from_numpy(own).to(hardware.device) for own in (train.histograms, train.labels))
    network = Ensemble(rows.shape[1], classes).to(hardware.device)
    network.centre, network.spread = rows.mean(dim=0), rows.std(dim=0) + LEAST_SPREAD
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=max(steps, 20), pct_start=0.1)
    members = len(network.hidden)
    draws = np.random.default_rng(seed).choice(len(rows), (steps, members, BATCH_SIZE), p=_chances(train))
    for step in trange(steps, desc="ensemble", unit="step", disable=None):
        batch = torch.from_numpy(draws[step])
        scores = network.member_scores(rows[batch]).flatten(end_dim=1)
        loss = nn.functional.cross_entropy(scores, labels[batch].flatten(), label_smoothing=0.05)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return network.cpu().eval()


def _chances(table: HistogramTable) -> Probabilities:
    weights = 1 / np.bincount(table.songs)[table.songs]
    weights /= np.bincount(table.labels, weights)[table.labels] ** BALANCE
    return weights / weights.sum()


def calibrate(network: Ensemble, validation: HistogramTable) -> None:
    """Temperature scaling, for the least log loss of whole songs."""

    def loss(temperature: float) -> float:
        network.temperature.fill_(temperature)
        odds, labels = by_song(ensemble_probabilities(network, validation), validation)
        return float(-np.log(odds[np.arange(len(labels)), labels] + 1e-9).mean())

    network.temperature.fill_(min(TEMPERATURES, key=loss))


@torch.no_grad()
def ensemble_probabilities(network: Ensemble, table: HistogramTable) -> Probabilities:
    return np.concatenate([network(rows).numpy() for rows in torch.from_numpy(table.histograms).split(1024)])
