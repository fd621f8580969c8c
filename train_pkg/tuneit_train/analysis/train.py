"""One training loop for the analysis networks."""

import time
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from tqdm import trange

from tuneit.batch.files import check_output
from tuneit.errors import TuneitError, UsageError
from tuneit_train.analysis.bars import BarTask
from tuneit_train.analysis.beats import BeatTask
from tuneit_train.analysis.chords import ChordTask
from tuneit_train.analysis.melody import BandMelodyTask, KeyboardMelodyTask
from tuneit_train.analysis.task import Example, Task
from tuneit_train.data.labelled import Labelled
from tuneit_train.hardware import find_hardware
from tuneit_train.muon import muon_and_adam
from tuneit_train.runs import DESCRIPTION, EXAMPLES, WEIGHTS, describe_run, save_tensors

TASKS: dict[str, type[Task]] = {
    "keyboard-melody": KeyboardMelodyTask,
    "band-melody": BandMelodyTask,
    "bars": BarTask,
    "beats": BeatTask,
    "chords": ChordTask,
}
LEARNING_RATE, WEIGHT_DECAY = 4e-3, 0.08
MOST_PIECES, VALIDATION_PIECES, VALIDATION_BATCHES = 1500, 60, 12
REPORT_EVERY = 500


class Examples:
    """Draws batches from one split."""

    def __init__(self, task: Task, data: Labelled, split: str, limit: int, seed: int) -> None:
        loaded = {name: [task.load(data, piece) for piece in data.pieces(name, split, limit)] for name in task.shares}
        self.pieces = {name: list(filter(None, own)) for name, own in loaded.items() if any(own)}
        if not self.pieces:
            raise TuneitError(f"{data.folder}: no labels for this network in the {split} split")
        self.task, self.rng = task, np.random.default_rng(seed)
        self.waiting: list[Example] = []

    def draw(self) -> list[Tensor]:
        size, shares = self.task.batch_size, np.array([self.task.shares[name] for name in self.pieces])
        if not self.waiting:
            names = self.rng.choice(list(self.pieces), 8 * size, p=shares / shares.sum()).tolist()
            fresh = [
                self.task.example(self.pieces[name][self.rng.integers(len(self.pieces[name]))], name, self.rng)
                for name in names
            ]
            self.waiting = [fresh[n] for _ in range(self.task.reuses) for n in self.rng.permutation(len(fresh))]
        chosen, self.waiting = self.waiting[:size], self.waiting[size:]
        return self.task.batch(chosen, self.rng)


def train_analysis(
    data: Labelled,
    kind: str,
    out: Path,
    steps: int | None = None,
    seed: int = 0,
    device: str = "auto",
    force: bool = False,
) -> dict[str, float]:
    """The run folder is written at every report, so a stopped run leaves its latest weights."""
    if kind not in TASKS:
        raise UsageError(f"unknown network '{kind}': choose from {', '.join(TASKS)}")
    check_output(out / DESCRIPTION, [], force)
    task, hardware = TASKS[kind](), find_hardware(device)
    steps, train = steps or task.steps, Examples(task, data, "train", MOST_PIECES, seed)
    held_out = Examples(task, data, "validation", VALIDATION_PIECES, 0)
    validation = [held_out.draw() for _ in range(VALIDATION_BATCHES)]
    torch.manual_seed(seed)
    network = task.network(validation[0][0].shape[-1]).to(hardware.device)
    optimisers = muon_and_adam(network, WEIGHT_DECAY)
    scaler, started, scores = hardware.scaler(), time.monotonic(), {}

    def loss(batch: list[Tensor]) -> Tensor:
        *inputs, targets = (values.to(hardware.device) for values in batch)
        with hardware.autocast():
            outputs = network(*inputs)
        return task.loss(outputs, targets)

    for step in (bar := trange(1, steps + 1, desc=kind, unit="step", disable=None)):
        network.zero_grad()
        scaler.scale(loss(train.draw())).backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(step / 20, 1, (steps + 1 - step) / (0.7 * steps))
            scaler.step(optimiser)
        scaler.update()
        if step % REPORT_EVERY == 0 or step == steps:
            with torch.no_grad():
                scores = {"validation_loss": round(float(sum(map(loss, validation))) / len(validation), 4)}
            bar.set_postfix(scores)
            save_tensors(out / WEIGHTS, network.state_dict())
            save_tensors(out / EXAMPLES, dict(zip(task.inputs, validation[0], strict=False)))
            minutes, recipe = round((time.monotonic() - started) / 60, 1), {"steps": step, "seed": seed}
            describe_run(out, kind=kind, genres=[], recipe=recipe, minutes=minutes, scores=scores)
    return scores
