"""The generators alone, running and training, on batches of real phrases."""

import shutil

import pytest
import torch

import tuneit
from tuneit.analysis.analyse import analyse
from tuneit.batch.sources import read_midi
from tuneit.runtime.bench import SONG, sheet_phrases
from tuneit.runtime.classifier import played_phrases
from tuneit.runtime.model import shipped_model
from tuneit_train.data.dataset import Dataset
from tuneit_train.data.prepare import prepare
from tuneit_train.gan.pools import load_genre
from tuneit_train.gan.recipe import Recipe, make_recipe
from tuneit_train.gan.train import find_books
from tuneit_train.gan.trainer import Trainer
from tuneit_train.hardware import find_hardware
from tuneit_train.networks.compact import CompactNetwork
from tuneit_train.networks.paper import ResNet

BATCH = 16
TRAINING_BATCH = 4


@pytest.mark.parametrize("way", ["paper", "ours in eager torch", "tuneit"])
def test_generator(benchmark, way):
    benchmark.group = f"generator, {BATCH} phrases"
    song, generator = read_midi(SONG), tuneit.load_model().generator("jazz")
    sheets = [values[:BATCH] for values in sheet_phrases(generator, analyse(song, shipped_model()))]
    with torch.inference_mode():
        if way == "paper":
            rolls = torch.from_numpy(played_phrases(song, shipped_model())[1][:BATCH, :1]).float()
            benchmark.pedantic(ResNet(9, 64).eval(), (rolls,), rounds=3, warmup_rounds=1)
        elif way == "tuneit":
            benchmark(generator.session.run, "scores", *sheets)
        else:
            network = CompactNetwork(3, Recipe.width).eval()
            benchmark(network, *map(torch.from_numpy, sheets), network.genre.weight[0])


@pytest.fixture(scope="module")
def data(songs, tmp_path_factory):
    root = tmp_path_factory.mktemp("training")
    for number, path in enumerate(songs[:40]):
        (root / "ab"[number % 2]).mkdir(exist_ok=True)
        shutil.copy(path, root / "ab"[number % 2])
    prepare(root, root)
    return Dataset(root)


@pytest.mark.parametrize("way", ["paper", "tuneit"])
def test_training_step(benchmark, data, way):
    """A full adversarial step of the aux-triplet variant, in float32 on the CPU."""
    benchmark.group = f"training step, {TRAINING_BATCH} phrases a genre"
    generator = "resnet9" if way == "paper" else "compact"
    recipe = make_recipe(
        genres=data.genres, generator=generator, variant="aux-triplet", batch_size=TRAINING_BATCH, warm_up=0.0
    )
    phrases = [load_genre(data, genre, "train", 64, find_books(data, recipe)) for genre in data.genres]
    trainer = Trainer(recipe, phrases, find_hardware("cpu", mixed_precision=False))
    benchmark.pedantic(trainer.advance, rounds=1 if way == "paper" else 20, warmup_rounds=1)
