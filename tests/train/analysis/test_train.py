"""From labelled files to analysis networks in a model folder, through the commands."""

import json

import numpy as np
import pytest

import tuneit
from making import ODE, accompanists, band, player, song_file
from tuneit.midi.read import parse_midi
from tuneit.music.chord_symbols import read_symbol
from tuneit.music.chords import Change
from tuneit.runtime.model import SHIPPED
from tuneit_train.analysis.bars import a_beat_off
from tuneit_train.analysis.rhythm import Counted
from tuneit_train.data.labelled import Labelled, prepare_labelled
from tuneit_train.evaluation.analysis import beat_f_measure, chord_agreement, melody_f1
from tuneit_train.runs import read_run

NAMES = ("C:maj", "F:maj", "G:maj", "C:maj", "A:min", "F:maj", "G:maj", "C:maj")


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    root = tmp_path_factory.mktemp("labelled")
    for folder in ("labelled/when-in-rome", "labelled/nottingham", "named-melody"):
        (root / folder).mkdir(parents=True)
    for number in range(10):
        for folder, seed in (("when-in-rome", number), ("nottingham", number + 50)):
            parts, path = band(seed), root / "labelled" / folder / f"{seed}{folder}"
            others = accompanists(parts) if folder == "when-in-rome" else ()
            path.with_suffix(".mid").write_bytes(song_file(player("Voice", 0, parts[0]), *others))
            bars = [f"{n * 240 / 110:.3f} {(n + 1) * 240 / 110:.3f} {NAMES[n % 8]}" for n in range(16)]
            path.with_suffix(".lab").write_text("\n".join(bars))
        cover = [(a, b, pitch + 2) for a, b, pitch in band(number)[0]]
        (root / f"named-melody/Somebody - Cover {number} of it.mid").write_bytes(
            song_file(player("Melody", 3, cover), *accompanists())
        )
    prepare_labelled(root, root / "data", jobs=1)
    return root / "data"


def test_a_song_under_another_name_shares_its_split(labelled):
    data = Labelled(labelled)
    for split in ("train", "validation", "test"):
        numbers = [
            sorted(next(filter(str.isdigit, piece.name)) for piece in data.pieces(own, split))
            for own in ("classical", "named-melody")
        ]
        assert numbers[0] == numbers[1] != []


@pytest.mark.parametrize("network", ["keyboard-melody", "band-melody", "bars", "beats", "chords"])
def test_each_network_learns_and_replaces_the_shipped_one(train_cli, labelled, tmp_path, network):
    def loss(steps):
        train_cli(
            "analysis", "--data", labelled, "--network", network, "--steps", steps, "--out", tmp_path / "run", "--force"
        ).ok()
        return read_run(tmp_path / "run")["scores"]["validation_loss"]

    assert loss(1) > 1.1 * loss(25)
    train_cli("export", tmp_path / "run", SHIPPED, "--out", tmp_path / "model").ok()
    own, shipped = tuneit.load_model(tmp_path / "model"), tuneit.load_model()
    assert {name for name, digest in own.manifest.checksums.items() if digest != shipped.manifest.checksums[name]} == {
        f"{network}.onnx"
    }
    assert own.analysis_session(network).name == str(tmp_path / f"model/{network}.onnx")
    assert tuneit.chart(ODE, model=own).beats


def test_bars_labelled_a_beat_before_the_bass_teach_nothing():
    parts = band() | {2: [(4 * n + (n >= 8), 4 * n + 4, 36) for n in range(16)]}
    song, beats = parse_midi(song_file(*accompanists(parts))), np.arange(64.0)
    assert a_beat_off(Counted(song, beats, beats % 4 == 0)).tolist() == [False] * 8 + [True] * 8


def test_evaluate_prints_the_table(train_cli, labelled, tmp_path):
    out = train_cli("evaluate", SHIPPED, "--data", labelled, "-o", tmp_path / "scores.json").ok().out
    scores = json.loads((tmp_path / "scores.json").read_text())
    assert all(task in out for task in scores) and len(scores) == 6
    assert scores["chords, classical"]["root"][0] > 0.9 > 0.05 > 1 - scores["right files"]["downbeats"][0]


def test_the_measures_count_what_is_wrong():
    times = np.array([0.0, 1, 2, 30])
    assert melody_f1(times, np.array([60, 74, 64, 65]), times[:3] + 0.01, np.array([60, 62, 64])) == pytest.approx(
        2 / 3
    )
    assert beat_f_measure(np.arange(0, 8, 0.5), np.arange(8) + 0.05, 0, 8) == pytest.approx(2 / 3)
    truth = [Change(0, read_symbol("C")), Change(2, read_symbol("G7/B")), Change(3, read_symbol("F")), Change(4, None)]
    found = [Change(0, read_symbol("C")), Change(2, read_symbol("G7"))]
    assert chord_agreement(found, truth) == {"root": 0.75, "quality and bass": 0.5}
