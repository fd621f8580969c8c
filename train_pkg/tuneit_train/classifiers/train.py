"""Trains a classifier of any kind, scores it and writes its run folder."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from skl2onnx import to_onnx

from tuneit.batch.files import atomic_path, check_output, write_atomically
from tuneit.errors import UsageError
from tuneit.music.arrays import Indices, OnnxValue, Probabilities
from tuneit.runtime.classifier import OTHER
from tuneit_train.classifiers import paper
from tuneit_train.classifiers.figures import accuracies, noise_figures, song_figures
from tuneit_train.classifiers.fit_cnn import cnn_probabilities, fit_cnn
from tuneit_train.classifiers.fit_ensemble import calibrate, ensemble_probabilities, fit_ensemble
from tuneit_train.classifiers.histogram_table import histogram_table, labelled_songs, training_songs
from tuneit_train.data.dataset import Dataset
from tuneit_train.data.phrase_table import PhraseTable, load_phrases
from tuneit_train.hardware import find_hardware
from tuneit_train.plots import save_figure, sweep_plot
from tuneit_train.runs import (
    CONVERTED,
    DESCRIPTION,
    OPSET,
    REFERENCE,
    WEIGHTS,
    describe_run,
    save_tensors,
)

KINDS = ("nb", "knn", "rf", "mlp", "cnn", "ensemble")
DEFAULT_STEPS = {"cnn": 4000, "ensemble": 1200}
SWEPT = {"knn": "k", "rf": "greatest depth", "mlp": "epoch"}
PHRASES_PER_SONG = {"cnn": 24}
FLAT_PHRASES_PER_SONG = 8
REFERENCE_PHRASES, REFERENCE_HISTOGRAMS = 6000, 256


def train_classifier(
    data: Dataset,
    kind: str,
    out: Path,
    genres: list[str] | None = None,
    seed: int = 0,
    steps: int | None = None,
    epochs: int = 10,
    device: str = "auto",
    force: bool = False,
    transpose: int = 7,
) -> dict[str, Any]:
    """`steps` is the budget of the CNN or the ensemble, and `epochs` the MLP's.

    The CNN's phrases move by up to `transpose` semitones.
    """
    if kind not in KINDS:
        raise UsageError(f"unknown kind '{kind}': choose from {', '.join(KINDS)}")
    check_output(out / DESCRIPTION, [], force)
    genres = data.choose_genres(genres or [])
    if kind == "ensemble":
        return _train_ensemble(data, genres, out, seed, steps or DEFAULT_STEPS[kind], device)
    train = load_phrases(data, genres, "train", PHRASES_PER_SONG.get(kind, FLAT_PHRASES_PER_SONG))
    validation, test = (load_phrases(data, genres, split) for split in ("validation", "test"))
    started = time.monotonic()
    predict: Callable[[PhraseTable], Probabilities]
    if kind == "cnn":
        steps = steps or DEFAULT_STEPS[kind]
        network = fit_cnn(train, steps, transpose, seed, find_hardware(device))
        save_tensors(out / WEIGHTS, network.state_dict())
        fitted = paper.Fitted(network, {"steps": steps, "transpose": transpose})
        predict = partial(cnn_probabilities, network)
    else:
        fitted = _fit_paper_model(kind, train.balanced(seed), validation, seed, epochs, out)
        predict = lambda table: fitted.model.predict_proba(table.flat())  # noqa: E731
    minutes = round((time.monotonic() - started) / 60, 1)
    on_validation = predict(validation)
    _save_reference(out, validation.cells, validation.labels, on_validation)
    if fitted.sweep:
        save_figure(sweep_plot(fitted.sweep, SWEPT[kind]), out / "sweep.png")
    scores = {
        "validation": accuracies(on_validation, validation, genres),
        "test": accuracies(predict(test), test, genres),
    }
    recipe = {"seed": seed, **fitted.settings}
    describe_run(out, kind=kind, genres=genres, recipe=recipe, minutes=minutes, scores=scores, sweep=fitted.sweep)
    return scores


def _train_ensemble(data: Dataset, genres: list[str], out: Path, seed: int, steps: int, device: str) -> dict[str, Any]:
    if OTHER in genres:
        raise UsageError(f"{data.folder}: the ensemble keeps the name '{OTHER}' for music of no genre; rename that one")
    hardware, rng, started = find_hardware(device), np.random.default_rng(seed), time.monotonic()
    held_out = {split: histogram_table(labelled_songs(data, genres, split)) for split in ("validation", "test")}
    train, validation = histogram_table(training_songs(data, genres, rng), rng), held_out["validation"]
    network = fit_ensemble(train, len(genres) + 1, steps, seed, hardware)
    calibrate(network, validation)
    minutes, predict = round((time.monotonic() - started) / 60, 1), partial(ensemble_probabilities, network)
    save_tensors(out / WEIGHTS, network.state_dict())
    _save_reference(out, validation.histograms, validation.labels, predict(validation), REFERENCE_HISTOGRAMS)
    scores = {}
    for split, table in held_out.items():
        odds = predict(table)
        scores[split] = accuracies(odds, table, genres) | song_figures(odds, table, genres)
        scores[split] |= noise_figures(predict, data, genres, split)
    recipe = {"seed": seed, "steps": steps, "temperature": round(float(network.temperature), 3)}
    describe_run(out, kind="ensemble", genres=genres, recipe=recipe, minutes=minutes, scores=scores, sweep={})
    return scores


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


def _save_reference(
    out: Path, cells: OnnxValue, labels: Indices, probabilities: Probabilities, most: int = REFERENCE_PHRASES
) -> None:
    """The source model's answers on real phrases, which its export must match."""
    rows = np.random.default_rng(0).permutation(len(labels))[:most]
    with atomic_path(out / REFERENCE) as path, path.open("wb") as file:
        np.savez_compressed(file, cells=cells[rows], labels=labels[rows], probabilities=probabilities[rows])
