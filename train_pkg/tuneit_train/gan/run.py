"""A whole CycleGAN run: the styles, then the networks."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from tuneit.batch.files import write_atomically
from tuneit.errors import TuneitError
from tuneit.styles.style import styles_to_json
from tuneit_train.classifiers.loading import load_cnn
from tuneit_train.data.dataset import Dataset
from tuneit_train.gan.recipe import Recipe
from tuneit_train.gan.starting import BEST, new_translator
from tuneit_train.gan.train import start_run, train_networks
from tuneit_train.gan.translators import Translator
from tuneit_train.hardware import find_hardware
from tuneit_train.runs import describe_run, load_tensors, read_run
from tuneit_train.styles.mining import choose_styles, find_candidates

MINED_SONGS, MINED_PHRASES = 2500, 4000
PLACED_STYLES = 100  # with only the chosen few, a discriminator could tell a fake by its rhythm


def styles_file(run: Path, target: int) -> Path:
    return run / f"styles-{target}.json"


def train_cyclegan(data: Dataset, recipe: Recipe, out: Path, device: str = "auto") -> dict[str, Any]:
    """Train, or carry on from where a run with the same recipe stopped. Returns the run's description."""
    recipe = replace(recipe, genres=data.choose_genres(recipe.genres, 1 if recipe.generator == "compact" else 2))
    hardware = find_hardware(device, recipe.mixed_precision)
    if recipe.critic and not set(recipe.genres) <= set(load_cnn(Path(recipe.critic))[1]):
        raise TuneitError(f"{recipe.critic}: the critic does not know all of {', '.join(recipe.genres)}")
    if hardware.is_main:
        start_run(out, recipe, data)
    if hardware.from_main(digest := data.digest(recipe.genres)) != digest:
        raise TuneitError(f"{data.folder}: is not the data that the first machine has")
    books, chosen = [], []
    for genre in recipe.genres if recipe.generator == "compact" else []:
        songs = list(data.bands(genre, "train", MINED_SONGS if data.has_songs else MINED_PHRASES))
        candidates = find_candidates(songs, recipe.named.get(genre))
        if not candidates:
            raise TuneitError(f"{data.folder}: no {genre} song has a steady accompaniment to take a style from")
        chosen.append(choose_styles(candidates, recipe.styles, recipe.named.get(genre, {})))
        books.append(chosen[-1] + [candidate.style for candidate in candidates[:PLACED_STYLES]])
    progress = train_networks(data, recipe, books, out, hardware)
    if not hardware.is_main:
        return {}
    for target, styles in enumerate(chosen):
        write_atomically(styles_file(out, target), styles_to_json(styles).encode())
    describe_run(out, **read_run(out) | {"minutes": round(progress.seconds / 60, 1), "best_step": progress.best_step})
    return read_run(out)


def load_translator(run: Path, recipe: Recipe) -> Translator:
    translator = new_translator(recipe)
    translator.load_state_dict(load_tensors(run / BEST))
    return translator.eval()
