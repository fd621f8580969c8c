"""A whole CycleGAN run: the figure books, the networks, then the feel and the weights of the styles."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from tuneit.analysis.swing import STRAIGHT
from tuneit.arrange.feel import Feel
from tuneit.arrange.generators import SheetGenerator
from tuneit.arrange.styles import Style, styles_to_json
from tuneit.devices import Session
from tuneit.errors import TuneitError
from tuneit.files import write_atomically
from tuneit_train.classifiers.exporting import cnn_classifier
from tuneit_train.classifiers.train import load_cnn
from tuneit_train.data.dataset import Dataset
from tuneit_train.gan.batches import load_genre
from tuneit_train.gan.exporting import convert_generators
from tuneit_train.gan.recipe import Recipe
from tuneit_train.gan.train import BEST, find_books, start_run, train_networks
from tuneit_train.gan.translators import Translator, new_translator
from tuneit_train.hardware import find_hardware
from tuneit_train.runs import describe_run, load_tensors, read_run, save_tensors
from tuneit_train.style.casting import cast_styles, real_profile
from tuneit_train.style.figures import find_styles
from tuneit_train.style.fit_feel import fit_feel, song_swing

EXAMPLES = "examples.pt"
FEEL_SONGS = 1500


def styles_file(run: Path, target: int) -> Path:
    return run / f"styles-{target}.json"


def train_cyclegan(data: Dataset, recipe: Recipe, out: Path, device: str = "auto") -> dict[str, Any]:
    """Train, or carry on from where a run with the same recipe stopped. Returns the run's description."""
    recipe = replace(recipe, genres=data.choose_genres(recipe.genres))
    hardware = find_hardware(device, recipe.mixed_precision)
    if recipe.critic and not set(recipe.genres) <= set(load_cnn(Path(recipe.critic))[1]):
        raise TuneitError(f"{recipe.critic}: the critic does not know all of {', '.join(recipe.genres)}")
    if hardware.is_main:
        start_run(out, recipe)
    books = find_books(data, recipe)
    progress = train_networks(data, recipe, books, out, hardware)
    if not hardware.is_main:
        return {}
    examples = load_genre(data, recipe.genres[0], "validation", 8, books)
    save_tensors(out / EXAMPLES, examples)
    # Published phrases have no timing, dynamics or instruments to learn from.
    feels = [fit_feel(data.charts(g, "train", FEEL_SONGS)) if books and data.has_songs else None for g in recipe.genres]
    if books:
        critic = cnn_classifier(Path(recipe.critic)) if recipe.critic else None
        reals = {genre: real_profile(data, genre, critic) for genre in recipe.genres}
        for target, converted in enumerate(convert_generators(load_translator(out, recipe), examples)):
            generator = SheetGenerator(Session(converted.graph.SerializeToString(), threads=1), feels[target])
            genre, excerpts = recipe.genres[target], recipe.audition_excerpts
            styles = cast_styles(
                _candidates(data, recipe, genre, books[target], feels[target]),
                generator,
                genre,
                data,
                reals,
                critic,
                excerpts,
            )
            write_atomically(styles_file(out, target), styles_to_json(styles).encode())
    finished = {
        "feel": [asdict(feel) if feel else None for feel in feels],
        "minutes": round(progress.seconds / 60, 1),
        "best_step": progress.best_step,
    }
    describe_run(out, **read_run(out) | finished)
    return read_run(out)


def _candidates(data: Dataset, recipe: Recipe, genre: str, book: list[Style], feel: Feel | None) -> list[Style]:
    """A genre that is played swung takes its figures from songs that swing, which also drops mislabelled rock."""
    if not (feel and feel.swing):
        return book
    return find_styles((c for c in data.charts(genre, "train") if song_swing(c) > STRAIGHT), genre, recipe.styles)


def load_translator(run: Path, recipe: Recipe) -> Translator:
    translator = new_translator(recipe)
    translator.load_state_dict(load_tensors(run / BEST))
    return translator.eval()
