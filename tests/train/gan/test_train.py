import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import torch

from tuneit import TuneitError, UsageError
from tuneit_train.data.dataset import Dataset
from tuneit_train.data.prepare import prepare
from tuneit_train.gan import train
from tuneit_train.gan.recipe import GENERATORS, make_recipe
from tuneit_train.gan.starting import new_translator, started_translator
from tuneit_train.gan.trainer import Trainer
from tuneit_train.hardware import find_hardware
from tuneit_train.networks.cnn import GenreNet
from tuneit_train.runs import load_tensors
from tuneit_train.styles.mining import find_candidates

CPU = find_hardware("cpu", mixed_precision=False)


def tiny(data, *assignments, **options):
    settings = {"genres": data.genres, "steps": 6, "batch_size": 2, "width": 4, "validate_every": 2, "warm_up": 0.0}
    settings |= {"phrases": 32}
    return make_recipe(None, list(assignments), **settings | options)


def books_for(data, recipe):
    genres = recipe.genres if recipe.generator == "compact" else []
    return [[own.style for own in find_candidates(list(data.bands(genre, "train", 2)))] for genre in genres]


def trainer_for(data, recipe, hardware=CPU, critic=None):
    pools = train.load_pools(data, recipe, books_for(data, recipe), "train", 8)
    return Trainer(recipe, started_translator(recipe), pools, hardware, critic)


def run(data, recipe, out):
    return train.train_networks(data, recipe, books_for(data, recipe), out, CPU)


@pytest.mark.parametrize("generator", GENERATORS)
def test_every_loss_reaches_every_generator(data, generator):
    weights = "chroma_weight=1.0", "classifier_weight=1.0", "triplet_margin=1000.0"
    trainer = trainer_for(data, tiny(data, *weights, generator=generator, variant="aux-triplet", critic="given below"))
    terms, _, _ = trainer.generator_objective(
        [pool.draw(2, 1 - genre, CPU.device) for genre, pool in enumerate(trainer.pools)],
        1,
        trainer.discriminators,
        GenreNet(2),
    )
    assert set(terms) == {"identity", "adversarial", "cycle", "chroma", "classification", "auxiliary", "triplet"}
    for name, term in terms.items():
        for network in getattr(trainer.translator, "networks", [trainer.translator]):
            gradients = torch.autograd.grad(term, list(network.parameters()), retain_graph=True)
            assert sum(gradient.abs().sum() for gradient in gradients) > 0, name


@pytest.mark.parametrize("generator", ["compact", "resnet6"])
def test_the_cycle_loss_flows_through_the_translation(data, generator):
    trainer = trainer_for(data, tiny(data, generator=generator))
    batch = trainer.pools[0].draw(2, 1, CPU.device)
    fake = trainer.translator.translate(batch, 1)
    assert torch.autograd.grad(trainer.translator.rebuild_loss(batch, 0, fake), fake)[0].abs().sum() > 0


@pytest.mark.parametrize(("variant", "extra"), [("baseline", set()), ("aux", {"auxiliary"}), ("triplet", {"triplet"})])
def test_each_variant_adds_its_own_loss(data, variant, extra):
    terms = trainer_for(data, tiny(data, generator="resnet6", variant=variant)).advance()
    assert set(terms) == {"identity", "adversarial", "cycle", "discriminators"} | extra


def test_gamma_scales_the_auxiliary_loss(data):
    one, half = (
        trainer_for(data, tiny(data, variant="aux", gamma=gamma)).advance()["auxiliary"] for gamma in (1.0, 0.5)
    )
    assert half == pytest.approx(one / 2)


def test_the_papers_generator_has_its_size():
    network = new_translator(make_recipe(genres=["a"], generator="resnet9"))
    assert round(sum(weights.numel() for weights in network.parameters()) / 1e6, 1) == 11.4


def test_a_killed_run_resumes_to_the_same_weights(data, tmp_path, monkeypatch):
    recipe, advance = tiny(data, variant="aux-triplet", warm_up=0.2), Trainer.advance
    run(data, recipe, tmp_path / "whole")

    def dying(trainer):
        if trainer.step == 5:
            raise KeyboardInterrupt
        return advance(trainer)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Trainer, "advance", dying)
        run(data, recipe, tmp_path / "broken")
    assert load_tensors(tmp_path / "broken/last.pt")["step"] == 4
    run(data, recipe, tmp_path / "broken")
    whole, resumed = (load_tensors(tmp_path / name / "last.pt") for name in ("whole", "broken"))
    for part in ("translator", "averaged", "judges"):
        torch.testing.assert_close(resumed[part], whole[part], rtol=0, atol=0)
    assert list((tmp_path / "whole/tensorboard").iterdir())


def test_a_run_is_not_resumed_with_other_settings(data, tmp_path):
    train.start_run(tmp_path, tiny(data), data)
    with pytest.raises(TuneitError, match="another seed"):
        train.start_run(tmp_path, tiny(data, seed=1), data)


def test_training_stops_on_nan_and_on_silence(data, tmp_path):
    with pytest.raises(TuneitError, match="not a number"):
        run(data, tiny(data, learning_rate=1e30), tmp_path / "nan")
    with pytest.raises(TuneitError, match="collapsed to silence"):
        recipe = tiny(data, generator="resnet6", learning_rate=0.5, warm_up=1.0, steps=40)
        run(data, replace(recipe, silent_validations=2), tmp_path / "silent")


def test_options_override_the_recipe_file(tmp_path):
    (tmp_path / "recipe.toml").write_text('generator = "unet"\nsteps = 5\ngamma = 2\n')
    recipe = make_recipe(tmp_path / "recipe.toml", ["gamma=3"], steps=7, seed=None)
    assert (recipe.steps, recipe.gamma, recipe.cycle_weight) == (7, 3, 10)
    with pytest.raises(UsageError, match="gama"):
        make_recipe(None, ["gama=3"])


def test_two_processes_train_one_model(data, tmp_path):
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2", "--rdzv-backend", "c10d"]
    launch += ["--rdzv-endpoint", "127.0.0.1:0", "--local-addr", "127.0.0.1", "-m", "tuneit_train", "cyclegan"]
    settings = ["--generator", "resnet6", "--variant", "aux", "--steps", "2", "--batch-size", "2", "--device", "cpu"]
    settings += ["--set", "width=4", "--set", "mixed_precision=false"]
    subprocess.run([*launch, "--data", data.folder, "--out", tmp_path / "two", *settings], check=True, timeout=300)
    run(data, tiny(data, generator="resnet6", variant="aux", steps=2), tmp_path / "one")
    one, two = (load_tensors(tmp_path / name / "last.pt") for name in ("one", "two"))
    assert two["step"] == 2
    # The first process draws what a lone one would, so any difference is the second's gradient.
    moments = [state["generator_optimiser"]["state"][0]["exp_avg"] for state in (one, two)]
    assert not torch.allclose(*moments, rtol=0.05)


@pytest.mark.cuda
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("generator", GENERATORS[1:])  # the band decodes on the CPU
def test_on_the_gpu_only_the_ema_waits_for_it(data, generator, monkeypatch):
    trainer = trainer_for(data, tiny(data, generator=generator, variant="aux-triplet"), find_hardware("cuda"))
    trainer.advance()
    monkeypatch.setattr(trainer.ema, "update_parameters", lambda _: None)
    torch.cuda.set_sync_debug_mode("error")
    try:
        terms = trainer.advance()
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert all(term.is_cuda and term.isfinite() for term in terms.values())


def test_a_run_is_resumed_only_on_its_own_data(corpus, data, tmp_path):
    train.start_run(tmp_path, tiny(data), data)
    prepare(corpus, tmp_path / "same", jobs=1)
    train.start_run(tmp_path, tiny(data), Dataset(tmp_path / "same"))
    prepare(corpus, tmp_path / "other", drop_channels=[("ripple", 1)], jobs=1)
    with pytest.raises(TuneitError, match="other data"):
        train.start_run(tmp_path, tiny(data), Dataset(tmp_path / "other"))


def test_machines_with_no_shared_disk_resume_at_one_step(data, tmp_path):
    recipe = tiny(data, generator="resnet6", steps=4, mixed_precision=False)
    run(data, replace(recipe, steps=2), tmp_path / "0")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        group = {"WORLD_SIZE": "2", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(spare.getsockname()[1])}
    command = [sys.executable, "-W", "error::FutureWarning", "-m", "tuneit_train", "cyclegan", "--data", data.folder]
    command += ["--generator", "resnet6", "--steps", "4", "--batch-size", "2", "--device", "cpu", "--set", "width=4"]

    def machine(rank):
        environment = os.environ | group | {"RANK": rank}
        return subprocess.run([*command, "--out", tmp_path / rank], env=environment, timeout=120).returncode

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(machine, "01")) == [0, 0]
    assert load_tensors(tmp_path / "0/last.pt")["step"] == 4


def test_a_new_genre_starts_from_the_shipped_networks_guess_for_any_genre(data, model):
    recipe = make_recipe(genres=["jazz", "stomp"])
    batch = trainer_for(data, tiny(data)).pools[0].draw(2, 1, CPU.device)
    translator = started_translator(recipe)
    inputs, band = translator.examples(batch), model.generator("jazz")
    for ours, theirs in ((1, band.genre_number), (2, 0)):
        inputs["categories"][:, 0] = theirs
        expected = band.session.run("alone", *(values.numpy() for values in inputs.values()))
        inputs["categories"][:, 0] = ours
        torch.testing.assert_close(translator.network(**inputs)[0], torch.from_numpy(expected), atol=1e-3, rtol=0)
