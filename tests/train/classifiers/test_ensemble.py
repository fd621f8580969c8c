import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

import tuneit
from making import band, band_file, rock_beat
from tuneit.midi.read import parse_midi
from tuneit.runtime.manifest import HISTOGRAMS, Network
from tuneit_train.classifiers import variations
from tuneit_train.classifiers.figures import by_song, calibration_error, song_figures
from tuneit_train.classifiers.fit_ensemble import calibrate, ensemble_probabilities, fit_ensemble
from tuneit_train.classifiers.histogram_table import HistogramTable, training_songs
from tuneit_train.classifiers.train import train_classifier
from tuneit_train.data.dataset import Dataset
from tuneit_train.data.prepare import prepare
from tuneit_train.export.classifiers import default_first
from tuneit_train.hardware import find_hardware

LILTS = {"even": 0.5, "lilting": 0.6}  # both round to the same sixteenth


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    root = tmp_path_factory.mktemp("lilts")
    for first, (genre, offbeat) in zip((0, 100), LILTS.items(), strict=True):
        (root / genre).mkdir()
        for number in range(first, first + 10):
            (root / genre / f"{number}{genre}.mid").write_bytes(band_file(band(number, swing=offbeat)))
    return root


@pytest.fixture(scope="module")
def data(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    prepare(corpus, folder, jobs=1)
    return Dataset(folder)


def test_the_ensemble_learns_fine_timing_and_exports_and_scores(train_cli, cli, data, tmp_path):
    run, folder = tmp_path / "run", tmp_path / "model"
    printed = train_cli("classifier", "--data", data.folder, "--kind", "ensemble", "--steps", 60, "--out", run).ok().out
    assert "calibration_error" in printed and "unseen_noise_called_other: trills" in printed
    train_cli("export", run, "--out", folder).ok()
    assert (folder / "ensemble.onnx").stat().st_size < 1_500_000
    manifest = json.loads((folder / "manifest.json").read_text())
    figures = manifest["classifiers"]["ensemble"]["scores"]["test"]
    assert manifest["genres"] == list(LILTS)
    assert (figures["songs"]["mean"], figures["real_songs_called_other"]) == (100, 0)
    assert figures["noise_called_other"]["scales"] == 100
    assert manifest["classifiers"]["ensemble"]["recipe"]["temperature"] < 1

    songs = {genre: band(50, swing=offbeat) for genre, offbeat in LILTS.items()} | {"other": {9: rock_beat()}}
    for genre, parts in songs.items():
        (tmp_path / "song.mid").write_bytes(band_file(parts))
        assert cli("score", tmp_path / "song.mid", "--model", folder).ok().out.splitlines()[1].startswith(genre)
    assert tuneit.load_model(folder).genre_of(parse_midi(band_file(band()))) == {}


def test_no_genre_may_be_called_other(corpus, tmp_path):
    for old, new in (("even", "even"), ("lilting", "other")):
        shutil.copytree(corpus / old, tmp_path / "songs" / new, ignore=lambda _, names: sorted(names)[3:])
    prepare(tmp_path / "songs", tmp_path / "data", jobs=1)
    with pytest.raises(tuneit.UsageError, match="'other'"):
        train_classifier(Dataset(tmp_path / "data"), "ensemble", tmp_path / "run")


def test_the_ensemble_is_the_default_unless_the_cnn_knows_another_genre():
    known = Network("", HISTOGRAMS, ["jazz", "pop"])
    classifiers = {"mlp": known, "cnn": known, "ensemble": known}
    assert list(default_first(classifiers)) == ["ensemble", "cnn", "mlp"]
    assert next(iter(default_first(classifiers | {"cnn": replace(known, genres=["pop", "reggae"])}))) == "cnn"


def overlapping(sizes, seed=0):
    """Two genres that their features only partly tell apart."""
    labels = np.repeat([0, 1], sizes)
    rows = np.random.default_rng(seed).normal(0.5 * labels[:, None], 1, (len(labels), 8))
    return HistogramTable(rows.astype(np.float32), labels, np.arange(len(labels)))


def test_a_small_genre_is_not_outvoted():
    network, test = fit_ensemble(overlapping([1900, 100]), 2, 60, 0, find_hardware("cpu")), overlapping([500, 500], 1)
    assert (ensemble_probabilities(network, test)[500:, 1] > 0.5).mean() > 0.7


def test_calibrating_mends_a_network_that_doubts_too_much():
    network = fit_ensemble(overlapping([500, 500]), 2, 60, 0, find_hardware("cpu"))
    test = overlapping([2000, 2000], 2)
    before = calibration_error(*by_song(ensemble_probabilities(network, test), test))
    calibrate(network, overlapping([500, 500], 1))
    assert calibration_error(*by_song(ensemble_probabilities(network, test), test)) < before / 2


def test_the_figures_of_four_songs():
    odds = np.array([[0.9, 0.1, 0, 0, 0], [0.1, 0.3, 0, 0.6, 0], [0, 0.2, 0.1, 0, 0.7], [0, 0, 0, 1, 0]])
    table = HistogramTable(odds, np.arange(4), np.arange(4))
    assert song_figures(odds, table, ["classic", "jazz", "pop", "rock"]) == {
        "calibration_error": pytest.approx((0.1 + 0.6 + 0.7) / 4),
        "real_songs_called_other": 25,
        "mean_among_classic_jazz_pop": 66.67,
    }


@pytest.mark.parametrize("change", [change for _, change in variations.CHANGES])
def test_each_variation_changes_a_copy(change):
    setup = [(0, bytes([0xC0, 73])), (0, bytes([0xB0, 64, 127]))]
    song = parse_midi(band_file(band(swing=0.6), extra=setup))
    notes, rng = song.notes.copy(), np.random.default_rng(0)

    def content(song):
        return song.notes.tolist(), len(song.controls), float(song.seconds(8.0))

    assert any(content(change(song, rng)) != content(song) for _ in range(10))
    assert (song.notes == notes).all()


def test_training_hears_variations_and_noise(data):
    songs = list(training_songs(data, data.genres, np.random.default_rng(0)))
    assert {label for _, label in songs} == {0, 1, 2}
    assert len({song.notes.tobytes() for song, label in songs if label == 0}) > 5 * len(data.entries("even", "train"))
