"""The generators alone, running and training, on batches of real phrases."""

import shutil

import numpy as np
import pytest
import torch

import tuneit
from tuneit.analysis.analyse import analyse
from tuneit.analysis.lead_sheet import TICKS
from tuneit.batch.sources import read_midi
from tuneit.bench.report import SONG
from tuneit.bench.stages import band_slots
from tuneit.music.piano_roll import PHRASE_BEATS
from tuneit.runtime.classifier import played_phrases
from tuneit.runtime.model import shipped_model
from tuneit_train.data.dataset import Dataset
from tuneit_train.data.prepare import prepare
from tuneit_train.gan.recipe import make_recipe
from tuneit_train.gan.starting import started_translator
from tuneit_train.gan.train import load_pools
from tuneit_train.gan.trainer import Trainer
from tuneit_train.hardware import find_hardware
from tuneit_train.networks.paper import ResNet
from tuneit_train.styles.mining import find_candidates

BATCH = 16
TRAINING_BATCH = 4


@pytest.mark.parametrize("way", ["paper", "tuneit"])
def test_generator(benchmark, way):
    """Ours is all the pitched parts, with their features, rules and decoding."""
    benchmark.group = f"generator, {BATCH} phrases"
    song, band = read_midi(SONG), tuneit.load_model().generator("jazz")
    if way == "paper":
        rolls = torch.from_numpy(played_phrases(song, shipped_model())[1][:BATCH, :1]).float()
        with torch.inference_mode():
            benchmark.pedantic(ResNet(9, 64).eval(), (rolls,), rounds=3, warmup_rounds=1)
    else:
        slots, sheet, parts = band_slots(band, analyse(song, shipped_model()))
        benchmark(
            band.voice, slots[slots["tick"] < BATCH * PHRASE_BEATS * TICKS], sheet, parts, np.random.default_rng(0)
        )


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
    genres = data.genres if way == "tuneit" else []
    books = [[own.style for own in find_candidates(list(data.bands(genre, "train")))] for genre in genres]
    pools = load_pools(data, recipe, books, "train", 64)
    trainer = Trainer(recipe, started_translator(recipe), pools, find_hardware("cpu", mixed_precision=False))
    benchmark.pedantic(trainer.advance, rounds=1 if way == "paper" else 20, warmup_rounds=1)
