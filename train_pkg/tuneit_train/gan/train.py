"""Runs a CycleGAN's training from start, or from its last checkpoint, to finish."""

import math
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, cast

import torch
from torch import Tensor
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from tuneit.errors import TuneitError
from tuneit.styles.style import Style
from tuneit_train.classifiers.loading import load_cnn
from tuneit_train.data.dataset import Dataset
from tuneit_train.gan.format_1 import resumable
from tuneit_train.gan.pools import Batch, NotePool, Pool, RollPool
from tuneit_train.gan.recipe import Recipe
from tuneit_train.gan.starting import BEST, LAST, started_translator
from tuneit_train.gan.trainer import Trainer
from tuneit_train.gan.translators import Translator
from tuneit_train.gan.validation import validate
from tuneit_train.hardware import Hardware
from tuneit_train.plots import roll_grid
from tuneit_train.runs import DESCRIPTION, EXAMPLES, describe_run, load_tensors, save_tensors

VALIDATION_PHRASES = 96


@dataclass
class Progress:
    best_cost: float = math.inf
    best_step: int = 0
    silent_in_a_row: int = 0
    seconds: float = 0.0


def load_pools(data: Dataset, recipe: Recipe, books: list[list[Style]], split: str, limit: int) -> list[Pool]:
    """`books` has the styles of each genre that are placed over the others' songs."""
    if not books:
        return [RollPool.load(data, genre, split, limit) for genre in recipe.genres]
    pools: list[Pool] = []
    for number, genre in enumerate(recipe.genres):
        others = [n for n in range(len(books)) if n != number and recipe.warm_up < 1]
        targets = others if split == "train" else [(number + 1) % len(books)]
        pools.append(NotePool(data, genre, number, split, limit, {target: books[target] for target in targets}))
    return pools


def train_networks(data: Dataset, recipe: Recipe, books: list[list[Style]], out: Path, hardware: Hardware) -> Progress:
    critic = _critic(recipe, hardware) if recipe.classifier_weight else None
    translator, pools = started_translator(recipe), load_pools(data, recipe, books, "train", recipe.phrases)
    trainer, progress = Trainer(recipe, translator, pools, hardware, critic), Progress()
    # Machines need not share a disk, so all take the checkpoint that the first one has.
    if state := hardware.from_main(load_tensors(out / LAST) if hardware.is_main and (out / LAST).exists() else None):
        trainer.restore(state)
        progress = Progress(**state["progress"])
    if not hardware.is_main:
        while trainer.step < recipe.steps:
            trainer.advance()
        return progress

    torch.manual_seed(0)
    held_out = [
        pool.draw(VALIDATION_PHRASES, (genre + 1) % len(pools), hardware.device)
        for genre, pool in enumerate(load_pools(data, recipe, books, "validation", 4 * VALIDATION_PHRASES))
    ]
    save_tensors(out / EXAMPLES, translator.examples(held_out[0]))
    bar = tqdm(desc="cyclegan", total=recipe.steps, initial=trainer.step, unit="step", disable=None)
    with SummaryWriter(out / "tensorboard", purge_step=trainer.step + 1) as board, bar:
        while trainer.step < recipe.steps:
            started = time.monotonic()
            losses = _train_stretch(trainer, bar)
            progress.seconds += time.monotonic() - started
            if not all(map(math.isfinite, losses.values())):
                raise TuneitError(f"{out}: the loss is not a number by step {trainer.step}; try a lower learning_rate")
            for name, value in losses.items():
                board.add_scalar(f"loss/{name}", value, trainer.step)
            bar.set_postfix(_review(trainer, held_out, progress, board, out))
    return progress


def start_run(out: Path, recipe: Recipe, data: Dataset) -> None:
    """Save the recipe, or make sure that the run being resumed had the same one and the same data."""
    digest = data.digest(recipe.genres)
    saved: dict[str, Any] = (
        resumable(out, recipe)
        if (out / DESCRIPTION).exists()
        else {"kind": "cyclegan", "genres": recipe.genres, "recipe": asdict(recipe)}
    )
    if differing := [name for name, value in asdict(recipe).items() if saved["recipe"].get(name) != value]:
        raise TuneitError(f"{out}: holds a run with another {differing[0]}; repeat its settings or choose a new --out")
    # A run from 0.1.0 does not say what its data was, so it takes the first that it is given.
    if saved.setdefault("data", digest) != digest:
        raise TuneitError(f"{out}: holds a run on other data than {data.folder}; choose a new --out")
    describe_run(out, **saved)


def _train_stretch(trainer: Trainer, bar: tqdm) -> dict[str, float]:
    """Train until the next validation, and return the mean losses."""
    seen: dict[str, list[Tensor]] = {}
    for _ in range(min(trainer.recipe.validate_every, trainer.recipe.steps - trainer.step)):
        for name, term in trainer.advance().items():
            seen.setdefault(name, []).append(term)
        bar.update()
    return {name: float(sum(terms) / len(terms)) for name, terms in seen.items()}


def _review(
    trainer: Trainer, held_out: list[Batch], progress: Progress, board: SummaryWriter, out: Path
) -> dict[str, float]:
    recipe, result = (
        trainer.recipe,
        validate(cast(Translator, trainer.ema.module), held_out, trainer.recipe.genres, trainer.critic),
    )
    for name, value in result.scores.items():
        board.add_scalar(f"validation/{name}", value, trainer.step)
    board.add_figure("rolls", roll_grid(result.pictures), trainer.step, close=False)
    board.flush()
    progress.silent_in_a_row = progress.silent_in_a_row + 1 if result.is_silent else 0
    if progress.silent_in_a_row >= recipe.silent_validations:
        raise TuneitError(f"{out}: a generator has collapsed to silence by step {trainer.step}; try another seed")
    # Warm-up weights have met no discriminator, so they are kept only until there are others.
    is_warming_up = progress.best_step <= recipe.warm_up * recipe.steps and len(recipe.genres) > 1
    if result.cost < progress.best_cost or is_warming_up:
        progress.best_cost, progress.best_step = result.cost, trainer.step
        save_tensors(out / BEST, trainer.ema.module.state_dict())
    save_tensors(out / LAST, trainer.state() | {"progress": asdict(progress)})
    return result.scores


def _critic(recipe: Recipe, hardware: Hardware) -> Callable[[Tensor], Tensor]:
    """The critic's scores for the run's genres, in the run's order."""
    network, genres = load_cnn(Path(recipe.critic))
    network, columns = network.to(hardware.device), list(map(genres.index, recipe.genres))
    return lambda rolls: network(rolls)[:, columns]
