"""From a folder of MIDI files to tuneit --model, through the commands."""

import json

import numpy as np
import pytest

import tuneit
from making import ODE, part, rows
from tuneit.batch.sources import read_midi
from tuneit_train.runs import read_run


def test_train_export_transfer_and_evaluate(train_cli, cli, corpus, data, tmp_path):
    gan, cnn, folder = tmp_path / "gan", tmp_path / "cnn", tmp_path / "model"
    train_cli("classifier", "--data", data.folder, "--kind", "cnn", "--steps", 30, "--out", cnn).ok()
    train_cli(
        "cyclegan", "--data", data.folder, "--genres", "stomp", "Ripple", "--steps", 20, "--critic", cnn, "--out", gan
    ).ok()
    train_cli("export", gan, cnn, "--out", folder).ok()
    assert not any(b"site-packages" in file.read_bytes() for file in folder.iterdir())

    arguments = corpus / "ripple/0ripple.mid", "--to", "stomp", "--model", folder, "-o", tmp_path / "out.mid", "--json"
    summary = json.loads(cli("transfer", *arguments).ok().out)
    assert (summary["source"], summary["melody_kept"]) == ("ripple", 1)
    assert summary["after"]["stomp"] > 0.5
    assert part(read_midi(tmp_path / "out.mid"), "Melody")["start"][1] == pytest.approx(2 / 3, abs=0.02)

    train_cli(
        "evaluate", folder, "--data", data.folder, "-o", tmp_path / "scores.json", "--picture", tmp_path / "rolls.png"
    ).ok()
    table = json.loads((tmp_path / "scores.json").read_text())["directions"]["ripple to stomp"]
    assert (table["copy"]["cnn"][0], table["copy"]["gap_closed"][0]) == (0, 0)
    assert table["octave up"]["top_voice_kept"][0] < 0.2
    assert table["model"]["idiom"]["root"][0] > 0.8 > table["model"]["idiom"]["fifth"][0]
    assert table["model"]["gap_closed"][0] > 0.5
    assert (tmp_path / "rolls.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("generator", ["resnet6", "unet"])
def test_the_papers_generators_export_and_transfer(train_cli, cli, corpus, data, tmp_path, generator):
    settings = "--generator", generator, "--steps", 2, "--batch-size", 1, "--set", "width=2"
    train_cli("cyclegan", "--data", data.folder, *settings, "--out", tmp_path / "run").ok()
    train_cli("export", tmp_path / "run", "--out", tmp_path / "model").ok()
    cli(
        "transfer",
        corpus / "ripple/0ripple.mid",
        "--to",
        "stomp",
        "--model",
        tmp_path / "model",
        "-o",
        tmp_path / "out.mid",
    ).ok()
    assert 60 < read_midi(tmp_path / "out.mid").pitched["end"].max() <= 64


@pytest.mark.parametrize("kind", ["nb", "knn", "rf", "mlp"])
def test_the_papers_classifiers_learn_and_export(train_cli, corpus, data, tmp_path, kind):
    run, folder = tmp_path / "run", tmp_path / "model"
    train_cli("classifier", "--data", data.folder, "--kind", kind, "--epochs", 5, "--out", run).ok()
    assert read_run(run)["scores"]["test"]["phrases"]["all"] >= 85
    assert (run / "sweep.png").exists() == (kind != "nb")
    exported = train_cli("export", run, "--out", folder)
    if kind == "knn":
        exported.fails(1, "k-NN")
    else:
        assert tuneit.score(corpus / "Stomp/0Stomp.mid", model=tuneit.load_model(folder)).genre == "stomp"


def test_export_fails_when_the_file_does_not_match_its_source(train_cli, data, tmp_path):
    train_cli("classifier", "--data", data.folder, "--kind", "rf", "--out", tmp_path / "run").ok()
    reference = dict(np.load(tmp_path / "run/reference.npz"))
    np.savez(tmp_path / "run/reference.npz", **reference | {"probabilities": reference["probabilities"][:, ::-1]})
    train_cli("export", tmp_path / "run", "--out", tmp_path / "model").fails(1, "differs from its source")
    assert not (tmp_path / "model").exists()


def test_export_replaces_no_file_without_force(train_cli, data, tmp_path):
    train_cli("classifier", "--data", data.folder, "--kind", "nb", "--out", tmp_path / "run").ok()
    (tmp_path / "nb.onnx").write_text("precious")
    train_cli("export", tmp_path / "run", "--out", tmp_path).fails(1, "nb.onnx", "--force")
    assert (tmp_path / "nb.onnx").read_text() == "precious" and not (tmp_path / "manifest.json").exists()


def test_one_genre_is_added_to_the_shipped_model(train_cli, cli, corpus, tmp_path):
    train_cli("prepare", corpus, "--genres", "stomp", "--out", tmp_path / "data").ok()
    train_cli("cyclegan", "--data", tmp_path / "data", "--steps", 4, "--out", tmp_path / "run").ok()
    train_cli("export", tmp_path / "run", "shipped", "--out", tmp_path / "model").ok()
    assert "style-1" in cli("styles", "stomp", "--model", tmp_path / "model").ok().out
    ours, shipped = (tuneit.rewrite(ODE, "jazz", model=model) for model in (tmp_path / "model", None))
    assert rows(read_midi(ours.to_bytes()).notes) == rows(read_midi(shipped.to_bytes()).notes)
    assert len(part(read_midi(tuneit.rewrite(ODE, "stomp", model=tmp_path / "model").to_bytes()), "Bass")) > 20
