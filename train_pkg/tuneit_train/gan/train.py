"""Runs a CycleGAN's training from start, or from its last checkpoint, to finish."""

import math
import time
from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, cast

from torch import Tensor
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from tuneit.analysis.swing import STRAIGHT
from tuneit.errors import TuneitError
from tuneit.styles.style import Style
from tuneit_train.classifiers.train import load_cnn
from tuneit_train.data.dataset import Dataset
from tuneit_train.gan.batches import Batch, load_genre
from tuneit_train.gan.recipe import Recipe
from tuneit_train.gan.trainer import Trainer
from tuneit_train.gan.translators import Translator
from tuneit_train.gan.validation import validate
from tuneit_train.hardware import Hardware
from tuneit_train.plots import roll_grid
from tuneit_train.runs import DESCRIPTION, describe_run, load_tensors, read_run, save_tensors
from tuneit_train.styles.figures import find_styles
from tuneit_train.styles.fit_feel import song_swing

LAST, BEST = "last.pt", "best.pt"
VALIDATION_PHRASES = 96


@dataclass
class Progress:
    best_cost: float = math.inf
    best_step: int = 0
    silent_in_a_row: int = 0
    seconds: float = 0.0


def find_books(data: Dataset, recipe: Recipe, swung: Collection[str] = ()) -> list[list[Style]]:
    """Each genre's candidate styles. A `swung` genre takes them only from songs that swing."""
    if recipe.generator != "compact":
        return []
    books = []
    for genre in recipe.genres:
        charts = (chart for chart in data.charts(genre, "train") if genre not in swung or song_swing(chart) > STRAIGHT)
        books.append(find_styles(charts, genre, recipe.styles))
    return books


def train_networks(data: Dataset, recipe: Recipe, books: list[list[Style]], out: Path, hardware: Hardware) -> Progress:
    critic = _critic(recipe, hardware) if recipe.classifier_weight else None
    phrases = [load_genre(data, genre, "train", recipe.phrases, books) for genre in recipe.genres]
    trainer, progress = Trainer(recipe, phrases, hardware, critic), Progress()
    # Machines need not share a disk, so all take the checkpoint that the first one has.
    if state := hardware.from_main(load_tensors(out / LAST) if hardware.is_main and (out / LAST).exists() else None):
        trainer.restore(state)
        progress = Progress(**state["progress"])
    if not hardware.is_main:
        while trainer.step < recipe.steps:
            trainer.advance()
        return progress

    held_out = [load_genre(data, genre, "validation", VALIDATION_PHRASES, books) for genre in recipe.genres]
    held_out = [{name: values.to(hardware.device) for name, values in genre.items()} for genre in held_out]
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
        read_run(out)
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
    if result.cost < progress.best_cost or progress.best_step <= recipe.warm_up * recipe.steps:
        progress.best_cost, progress.best_step = result.cost, trainer.step
        save_tensors(out / BEST, trainer.ema.module.state_dict())
    save_tensors(out / LAST, trainer.state() | {"progress": asdict(progress)})
    return result.scores


def _critic(recipe: Recipe, hardware: Hardware) -> Callable[[Tensor], Tensor]:
    """The critic's scores for the run's genres, in the run's order."""
    network, genres = load_cnn(Path(recipe.critic))
    if genres != recipe.genres:
        raise TuneitError(f"{recipe.critic}: the critic knows {', '.join(genres)}, not {', '.join(recipe.genres)}")
    return network.to(hardware.device)
