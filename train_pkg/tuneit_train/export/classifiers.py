"""A classifier's run as a checked ONNX graph."""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch.export import Dim

from tuneit.errors import TuneitError
from tuneit.music.arrays import Probabilities
from tuneit.runtime.classifier import Classifier
from tuneit.runtime.devices import Session
from tuneit.runtime.manifest import FLAT_ROLL, HISTOGRAMS, ONSET_ROLL, Network
from tuneit_train.classifiers.loading import load_cnn, load_ensemble
from tuneit_train.classifiers.paper import genre_accuracy
from tuneit_train.export.onnx_files import (
    HALF_TOLERANCE,
    LARGE_MATRIX,
    check_match,
    in_half_precision,
    torch_to_onnx,
    with_int8_weights,
)
from tuneit_train.networks.cnn import WithFeatures
from tuneit_train.runs import CONVERTED, REFERENCE, read_run

QUANTISING_MAY_COST = 0.3  # points of validation accuracy
CHECKED_PHRASES = 256


def export_classifier(run: Path) -> tuple[onnx.ModelProto, onnx.ModelProto | None, str, dict[str, float]]:
    """The graph, its float16 twin if it has one, its encoding, and what quantising did."""
    kind = read_run(run)["kind"]
    if kind == "knn":
        raise TuneitError(f"{run}: k-NN is not exported, because its model is the whole training set")
    try:
        with np.load(run / REFERENCE) as reference:
            cells, labels, expected = reference["cells"], reference["labels"], reference["probabilities"]
        graph = {"cnn": _cnn_graph, "ensemble": _ensemble_graph}.get(kind, _converted_graph)(run)
    except OSError as error:
        raise TuneitError(f"{error.filename}: missing from the run") from error
    encoding = {"cnn": ONSET_ROLL, "ensemble": HISTOGRAMS}.get(kind, FLAT_ROLL)
    cut = cells if encoding == HISTOGRAMS else np.stack([cells > 0, cells > 1], axis=1)

    def answers(model: onnx.ModelProto, count: int | None = CHECKED_PHRASES) -> Probabilities:
        return Classifier(Session(model.SerializeToString()), [], encoding).probabilities(cut[:count])

    # Naive Bayes sums thousands of huge terms, so float32 tips a few close calls.
    check_match(str(run), answers(graph), expected[:CHECKED_PHRASES], share=0.97 if kind == "nb" else 1.0)
    if kind == "cnn":
        half = in_half_precision(graph)
        check_match(f"{run} in float16", answers(half), expected[:CHECKED_PHRASES], HALF_TOLERANCE)
        return graph, half, encoding, {}
    if kind == "mlp":
        small = with_int8_weights(graph)
        before, after = (
            100 * genre_accuracy(p.argmax(axis=1), labels).mean() for p in (expected, answers(small, None))
        )
        if before - after < QUANTISING_MAY_COST:
            return small, None, encoding, {"int8_cost_in_points": round(float(before - after), 2)}
    return graph, None, encoding, {}


def default_first(classifiers: dict[str, Network]) -> dict[str, Network]:
    """The ensemble and then the CNN, unless the CNN knows a genre that the ensemble does not."""
    known = {name: set(network.genres) for name, network in classifiers.items()}
    names = ["ensemble", "cnn"] if known.get("cnn", set()) <= known.get("ensemble", set()) else ["cnn", "ensemble"]
    return {name: classifiers[name] for name in names if name in classifiers} | classifiers


def _converted_graph(run: Path) -> onnx.ModelProto:
    return onnx.ModelProto.FromString((run / CONVERTED).read_bytes())


def _ensemble_graph(run: Path) -> onnx.ModelProto:
    """Its large matrix is stored in float16, which halves the file, and widened as it loads."""
    network = load_ensemble(run)
    example = {"histograms": torch.zeros(2, len(network.centre))}
    model = torch_to_onnx(network, example, ["probabilities"], [{0: Dim("batch")}])
    for matrix in model.graph.initializer:
        if np.prod(matrix.dims) >= LARGE_MATRIX:
            name, stored = matrix.name, f"{matrix.name}_half"
            matrix.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(matrix).astype(np.float16), stored))
            model.graph.node.insert(0, helper.make_node("Cast", [stored], [name], to=onnx.TensorProto.FLOAT))
    return model


def _cnn_graph(run: Path) -> onnx.ModelProto:
    example = {"roll": torch.zeros(2, 2, 64, 84)}
    return torch_to_onnx(WithFeatures(load_cnn(run)[0]), example, ["probabilities", "features"], [{0: Dim("batch")}])
