"""What release 0.1.0 stored keeps opening. tests/format-1.tar.xz was made with it, from the songs of making.py."""

import json
import tarfile
from pathlib import Path

import numpy as np
import onnx
import pytest

import tuneit
from making import ODE, part
from tuneit.midi.read import parse_midi
from tuneit_train.data.dataset import SPLITS, Dataset
from tuneit_train.runs import load_tensors, read_run


@pytest.fixture(params=["ours", "outside"])
def stored(request, tmp_path):
    folder = Path(__file__).parents[1] if request.param == "ours" else request.getfixturevalue("outside_data")
    with tarfile.open(folder / "format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return next(tmp_path.glob("**/compact-model")).parent


def check_model(folder):
    model = tuneit.load_model(folder)
    for genre in model.manifest.generators:
        assert tuneit.rewrite(ODE, genre, model=model).to_mido().length == pytest.approx(
            tuneit.rewrite(ODE, "pop").to_mido().length
        )
    for name in model.manifest.classifiers:
        assert tuneit.score(ODE, model=model, classifier=name).genre in model.manifest.genres


def test_a_stored_generator_keeps_its_styles_rhythms_and_instruments(stored):
    model = tuneit.load_model(stored / "compact-model")
    for genre, network in model.manifest.generators.items():
        graph = onnx.load(stored / "compact-model" / network.file)
        old = max(json.loads(graph.metadata_props[-1].value), key=lambda style: sum(style["weights"].values()))
        bass_steps = np.flatnonzero(np.reshape(old["figures"], (-1, 8))[:, 0])
        bass = part(parse_midi(tuneit.rewrite(ODE, genre, model=model, style="style-1").to_bytes()), "Bass")
        assert set(np.floor(bass["start"] % 4 + 0.01)) >= set(bass_steps[bass_steps % 4 == 0] // 4 % 4) - {1, 3}
        assert bass["program"][0] == (network.feel["instruments"]["bass"] or [[0]])[0][0]
        assert len(model.styles(genre)) == len(json.loads(graph.metadata_props[-1].value))


def test_model_folders_and_data_open(stored):
    for name in ("compact-model", "resnet6-model"):
        check_model(stored / name)
    data = Dataset(stored / "data")
    for entry in (entry for genre in data.genres for split in SPLITS for entry in data.entries(genre, split)):
        assert len(data.band(entry).notes) and len(data.song(entry).notes) and len(data.phrases(entry))


@pytest.mark.parametrize("generator", ["compact", "resnet6"])
def test_runs_export_and_resume(train_cli, stored, generator):
    run = stored / "runs" / generator
    classifiers = [path for path in (stored / "runs").iterdir() if read_run(path)["kind"] != "cyclegan"]
    train_cli("export", run, *classifiers, "--out", stored / "again").ok()
    check_model(stored / "again")
    # With one more step to go, it is a run that was stopped.
    description = json.loads((run / "run.json").read_text())
    description["recipe"]["steps"] += 1
    (run / "run.json").write_text(json.dumps(description))
    settings = [f"--set={name}={json.dumps(value)}" for name, value in description["recipe"].items()]
    train_cli("cyclegan", "--data", stored / "data", "--out", run, *settings).ok()
    assert load_tensors(run / "last.pt")["step"] == description["recipe"]["steps"]
    train_cli("export", run, "--out", stored / "resumed").ok()
    check_model(stored / "resumed")


def test_a_study_is_tallied(train_cli, outside_data, tmp_path):
    with tarfile.open(outside_data / "format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    assert (
        "1 listener"
        in train_cli("study", "tally", *(tmp_path / "format-1" / name for name in ("study", "answers"))).ok().out
    )
