"""Torch and scikit-learn models as ONNX, each checked against its source on real phrases."""

import contextlib
import io
import logging
import warnings
from copy import deepcopy

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from onnxruntime.transformers.float16 import convert_float_to_float16
from torch import Tensor, nn

from tuneit.errors import TuneitError
from tuneit.music.arrays import OnnxValue
from tuneit.runtime.devices import Session
from tuneit_train.runs import OPSET

TOLERANCE, HALF_TOLERANCE = 2e-3, 0.05
LARGE_MATRIX = 100_000


def torch_to_onnx(
    module: nn.Module, inputs: dict[str, Tensor], outputs: list[str], free_axes: list[dict[int, object]]
) -> onnx.ModelProto:
    # The exporter reports on its own internals and on packages that we do not use.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        program = torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            input_names=list(inputs),
            output_names=outputs,
            dynamic_shapes=free_axes,
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    # These hold stack traces, with the paths of the machine that exported.
    for part in (model.graph, *model.graph.node, *model.graph.value_info, *model.graph.input, *model.graph.output):
        part.ClearField("metadata_props")
    return model


def run(model: onnx.ModelProto, output: str, inputs: list[OnnxValue]) -> OnnxValue:
    return Session(model.SerializeToString()).run(output, *inputs)


def check_match(
    name: str, found: OnnxValue, expected: OnnxValue, tolerance: float = TOLERANCE, share: float = 1.0
) -> None:
    """At least `share` of the values must be within `tolerance`."""
    error = np.abs(found - expected) if found.shape == expected.shape else np.array(np.inf)
    if not np.mean(error <= tolerance) >= share:
        raise TuneitError(f"{name}: the ONNX file differs from its source model, by up to {error.max():.3g}")


def in_half_precision(model: onnx.ModelProto) -> onnx.ModelProto:
    return convert_float_to_float16(deepcopy(model), keep_io_types=True)


def with_int8_weights(model: onnx.ModelProto) -> onnx.ModelProto:
    """Large matrix products become integer ones. Their input is a roll of noughts and ones, so it loses nothing."""
    result = deepcopy(model)
    graph = result.graph
    for index, node in reversed(list(enumerate(graph.node))):
        matrix = next((tensor for tensor in graph.initializer if tensor.name in node.input[1:]), None)
        if node.op_type != "MatMul" or matrix is None or np.prod(matrix.dims) < LARGE_MATRIX:
            continue
        weights, name = numpy_helper.to_array(matrix), matrix.name
        scale = np.maximum(np.abs(weights).max(axis=0), 1e-12) / 127
        matrix.CopyFrom(numpy_helper.from_array(np.rint(weights / scale).astype(np.int8), name))
        graph.initializer.append(numpy_helper.from_array(scale.astype(np.float32), f"{name}_scale"))
        replacement = [
            helper.make_node("Cast", node.input[:1], [f"{name}_bytes"], to=onnx.TensorProto.UINT8),
            helper.make_node("MatMulInteger", [f"{name}_bytes", name], [f"{name}_sums"]),
            helper.make_node("Cast", [f"{name}_sums"], [f"{name}_floats"], to=onnx.TensorProto.FLOAT),
            helper.make_node("Mul", [f"{name}_floats", f"{name}_scale"], node.output),
        ]
        del graph.node[index]
        for offset, new_node in enumerate(replacement):
            graph.node.insert(index + offset, new_node)
    return result
