"""Trains a classifier of any kind, scores it and writes its run folder."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from skl2onnx import to_onnx

from tuneit.batch.files import atomic_path, check_output, write_atomically
from tuneit.errors import TuneitError, UsageError
from tuneit.music.arrays import (
    Indices,
    Probabilities,
)
from tuneit_train.classifiers import paper
from tuneit_train.classifiers.fit_cnn import cnn_probabilities, fit_cnn
from tuneit_train.data.dataset import Dataset
from tuneit_train.data.phrase_table import PhraseTable, load_phrases
from tuneit_train.hardware import find_hardware
from tuneit_train.networks.cnn import GenreNet
from tuneit_train.plots import save_figure, sweep_plot
from tuneit_train.runs import DESCRIPTION, OPSET, describe_run, load_tensors, read_run, save_tensors

KINDS = ("nb", "knn", "rf", "mlp", "cnn")
SWEPT = {"knn": "k", "rf": "greatest depth", "mlp": "epoch"}
WEIGHTS, CONVERTED, REFERENCE = "weights.pt", "model.onnx", "reference.npz"
PHRASES_PER_SONG = {"cnn": 24}
FLAT_PHRASES_PER_SONG = 8
REFERENCE_PHRASES = 6000


def train_classifier(
    data: Dataset,
    kind: str,
    out: Path,
    genres: list[str] | None = None,
    seed: int = 0,
    steps: int = 4000,
    epochs: int = 10,
    device: str = "auto",
    force: bool = False,
    transpose: int = 7,
) -> dict[str, Any]:
    """`steps` is the CNN's budget and `epochs` the MLP's. The CNN's phrases move by up to `transpose` semitones."""
    if kind not in KINDS:
        raise UsageError(f"unknown kind '{kind}': choose from {', '.join(KINDS)}")
    check_output(out / DESCRIPTION, [], force)
    genres = data.choose_genres(genres or [])
    train = load_phrases(data, genres, "train", PHRASES_PER_SONG.get(kind, FLAT_PHRASES_PER_SONG))
    validation, test = (load_phrases(data, genres, split) for split in ("validation", "test"))
    started = time.monotonic()
    predict: Callable[[PhraseTable], Probabilities]
    if kind == "cnn":
        network = fit_cnn(train, steps, transpose, seed, find_hardware(device))
        save_tensors(out / WEIGHTS, network.state_dict())
        fitted = paper.Fitted(network, {"steps": steps, "transpose": transpose})
        predict = partial(cnn_probabilities, network)
    else:
        fitted = _fit_paper_model(kind, train.balanced(seed), validation, seed, epochs, out)
        predict = lambda table: fitted.model.predict_proba(table.flat())  # noqa: E731
    minutes = round((time.monotonic() - started) / 60, 1)
    on_validation = predict(validation)
    _save_reference(out, validation, on_validation)
    if fitted.sweep:
        save_figure(sweep_plot(fitted.sweep, SWEPT[kind]), out / "sweep.png")
    scores = {"validation": _scores(on_validation, validation, genres), "test": _scores(predict(test), test, genres)}
    recipe = {"seed": seed, **fitted.settings}
    describe_run(out, kind=kind, genres=genres, recipe=recipe, minutes=minutes, scores=scores, sweep=fitted.sweep)
    return scores


def load_cnn(run: Path) -> tuple[GenreNet, list[str]]:
    description = read_run(run)
    if description["kind"] != "cnn":
        raise TuneitError(f"{run}: not the run of a CNN classifier")
    network = GenreNet(len(description["genres"]))
    network.load_state_dict(load_tensors(run / WEIGHTS))
    return network.eval().requires_grad_(False), description["genres"]


def _fit_paper_model(
    kind: str, train: PhraseTable, validation: PhraseTable, seed: int, epochs: int, out: Path
) -> paper.Fitted:
    if kind == "knn":
        return paper.fit_neighbours(train, validation)
    if kind == "nb":
        fitted = paper.fit_naive_bayes(train)
    elif kind == "rf":
        fitted = paper.fit_forest(train, validation, seed)
    else:
        fitted = paper.fit_perceptron(train, validation, seed, epochs)
    # ONNX is how the run keeps the model, because scikit-learn's only format of its own is a pickle.
    example = np.zeros((1, train.cells[0].size), np.float32)
    converted = to_onnx(fitted.model, example, options={"zipmap": False}, target_opset={"": OPSET, "ai.onnx.ml": 3})
    write_atomically(out / CONVERTED, converted.SerializeToString())
    return fitted


def _save_reference(out: Path, table: PhraseTable, probabilities: Probabilities) -> None:
    """The source model's answers on real phrases, which its export must match."""
    rows = np.random.default_rng(0).permutation(len(table.labels))[:REFERENCE_PHRASES]
    with atomic_path(out / REFERENCE) as path, path.open("wb") as file:
        np.savez_compressed(file, cells=table.cells[rows], labels=table.labels[rows], probabilities=probabilities[rows])


def _scores(probabilities: Probabilities, table: PhraseTable, genres: list[str]) -> dict[str, Any]:
    def summary(predicted: Indices, labels: Indices) -> dict[str, float]:
        by_genre = paper.genre_accuracy(predicted, labels)
        rows = {
            "all": np.mean(predicted == labels),
            "mean": by_genre.mean(),
            **dict(zip(genres, by_genre, strict=True)),
        }
        return {name: round(100 * float(value), 2) for name, value in rows.items()}

    firsts = np.unique(table.songs, return_index=True)[1]
    scores = {"phrases": summary(probabilities.argmax(axis=1), table.labels)}
    if len(firsts) < len(table.songs):
        scores["songs"] = summary(np.add.reduceat(probabilities, firsts).argmax(axis=1), table.labels[firsts])
    return scores
