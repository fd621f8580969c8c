"""A whole CycleGAN run: the figure books, the networks, then the feel and the weights of the styles."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from tuneit.arranger.generators import SheetGenerator
from tuneit.batch.files import write_atomically
from tuneit.errors import TuneitError
from tuneit.runtime.devices import Session
from tuneit.styles.style import styles_to_json
from tuneit_train.classifiers.train import load_cnn
from tuneit_train.data.dataset import Dataset
from tuneit_train.export.classifiers import cnn_classifier
from tuneit_train.export.generators import convert_generators
from tuneit_train.gan.batches import load_genre
from tuneit_train.gan.recipe import Recipe
from tuneit_train.gan.train import BEST, find_books, start_run, train_networks
from tuneit_train.gan.translators import Translator, new_translator
from tuneit_train.hardware import find_hardware
from tuneit_train.runs import describe_run, load_tensors, read_run, save_tensors
from tuneit_train.styles.casting import Casting, real_profile
from tuneit_train.styles.fit_feel import fit_feel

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
        start_run(out, recipe, data)
    if hardware.from_main(digest := data.digest(recipe.genres)) != digest:
        raise TuneitError(f"{data.folder}: is not the data that the first machine has")
    # Published phrases have no timing, dynamics or instruments to learn from.
    has_feel = recipe.generator == "compact" and data.has_songs
    feels = {genre: fit_feel(data.charts(genre, "train", FEEL_SONGS)) for genre in recipe.genres if has_feel}
    books = find_books(data, recipe, [genre for genre, feel in feels.items() if feel.swing])
    progress = train_networks(data, recipe, books, out, hardware)
    if not hardware.is_main:
        return {}
    examples = load_genre(data, recipe.genres[0], "validation", 8, books)
    save_tensors(out / EXAMPLES, examples)
    if books:
        critic = cnn_classifier(Path(recipe.critic)) if recipe.critic else None
        reals = {genre: real_profile(data, genre, critic) for genre in recipe.genres}
        for target, converted in enumerate(convert_generators(load_translator(out, recipe), examples)):
            genre = recipe.genres[target]
            generator = SheetGenerator(Session(converted.graph.SerializeToString(), threads=1), feels.get(genre))
            casting = Casting(generator, critic, genre, reals)
            styles = casting.cast(books[target], data, recipe.audition_excerpts, recipe.variation_rounds)
            write_atomically(styles_file(out, target), styles_to_json(styles).encode())
    finished = {
        "feel": [asdict(feels[genre]) if feels else None for genre in recipe.genres],
        "minutes": round(progress.seconds / 60, 1),
        "best_step": progress.best_step,
    }
    describe_run(out, **read_run(out) | finished)
    return read_run(out)


def load_translator(run: Path, recipe: Recipe) -> Translator:
    translator = new_translator(recipe)
    translator.load_state_dict(load_tensors(run / BEST))
    return translator.eval()
