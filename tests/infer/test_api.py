import io
import json
import subprocess
import sys
from pathlib import Path

import mido
import numpy as np
import onnxruntime
import pytest

import tuneit
from making import ODE, SAINTS, listing
from tuneit.runtime.model import SHIPPED

FORMS = {
    "text": str,
    "bytes": Path.read_bytes,
    "bytearray": lambda path: bytearray(path.read_bytes()),
    "file": lambda path: io.BytesIO(path.read_bytes()),
    "mido": mido.MidiFile,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_song_in_any_form_gives_one_result_and_touches_no_disk(model, form, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = tuneit.rewrite(form(SAINTS), "pop", model=model, seed=2)
    assert tuneit.score(form(SAINTS), model=model, classifier="cnn").probabilities == result.before
    assert (tuneit.piano_rolls(form(SAINTS)) == tuneit.piano_rolls(SAINTS)).all()
    assert listing(tmp_path) == []
    written = tuneit.transfer(SAINTS, "pop", "out.mid", settings=tuneit.Settings(seed=2), model=model)
    assert written.output.read_bytes() == result.to_bytes()
    assert result.to_mido().tracks == mido.MidiFile("out.mid").tracks


def test_saving_needs_force_and_spares_the_input(model, song, tmp_path):
    result = tuneit.rewrite(song, "pop", model=model)
    assert result.save(tmp_path / "out.mid").read_bytes() == result.to_bytes()
    with pytest.raises(tuneit.TuneitError, match="already exists"):
        result.save(tmp_path / "out.mid")
    with pytest.raises(tuneit.TuneitError, match="is an input"):
        result.save(song, force=True)


def test_piano_rolls_feed_the_onnx_files_directly():
    rolls = tuneit.piano_rolls(SAINTS)
    for name, values in (("cnn", rolls), ("mlp", rolls[:, 0].reshape(len(rolls), -1))):
        session = onnxruntime.InferenceSession(SHIPPED / f"{name}.onnx", providers=["CPUExecutionProvider"])
        (odds,) = session.run(["probabilities"], {session.get_inputs()[0].name: values})
        expected = list(tuneit.score(SAINTS, classifier=name).probabilities.values())
        assert odds.mean(axis=0) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    "call",
    [
        lambda: tuneit.Settings(seed=None),
        lambda: tuneit.Settings(seed=1.5),
        lambda: tuneit.Settings(strength="high"),
        lambda: tuneit.Settings(keep=[None]),
        lambda: tuneit.rewrite(ODE, None),
        lambda: tuneit.rewrite(ODE, "jazz", sede=1),
        lambda: tuneit.rewrite(ODE, "jazz", settings={"seed": 1}),
        lambda: tuneit.score(None),
        lambda: tuneit.score(io.StringIO("MThd")),
        lambda: tuneit.score(ODE, model=3),
        lambda: tuneit.transfer(b"MThd", "jazz"),
        lambda: tuneit.load_model(threads=-1),
        lambda: list(tuneit.score_many(ODE, jobs=-1)),
        lambda: list(tuneit.score_many(None)),
    ],
)
def test_a_wrong_argument_is_a_usage_error(call):
    with pytest.raises(tuneit.UsageError):
        call()


def test_an_argument_whose_meaning_is_plain_works():
    assert tuneit.Settings(keep="12", seed=np.int64(3)) == tuneit.Settings(keep=(12,), seed=3)
    assert tuneit.Settings(keep="drums").keep == ("drums",)
    assert tuneit.score(ODE, model=str(SHIPPED)) == tuneit.score(ODE)


def test_the_top_level_is_the_public_api(cli):
    assert all(getattr(tuneit, name) for name in tuneit.__all__)
    assert {name for name in dir(tuneit) if name[0] != "_"} == set(tuneit.__all__)
    assert cli("--version").ok().out == f"tuneit {tuneit.__version__}\n"


def piped(*arguments, song=SAINTS):
    return subprocess.run([sys.executable, "-m", "tuneit", *arguments], input=song.read_bytes(), capture_output=True)


def test_a_dash_is_standard_input_and_output():
    finished = piped("transfer", "-", "--to", "pop", "-o", "-", "--json")
    assert finished.stdout == tuneit.rewrite(SAINTS, "pop").to_bytes()
    assert json.loads(finished.stderr)["target"] == "pop"
    rows = [json.loads(line) for line in piped("score", "-", ODE, "--format", "jsonl", "-o", "-").stdout.splitlines()]
    assert [(row["path"], row["genre"]) for row in rows] == [("-", "jazz"), (str(ODE), tuneit.score(ODE).genre)]
