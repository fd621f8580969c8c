"""An analysis network's run as a checked ONNX graph."""

from pathlib import Path

import onnx
import torch
from torch.export import Dim

from tuneit_train.analysis.train import TASKS
from tuneit_train.export.onnx_files import check_match, run, torch_to_onnx
from tuneit_train.runs import EXAMPLES, WEIGHTS, load_tensors, read_run


@torch.no_grad()
def export_analysis(folder: Path) -> onnx.ModelProto:
    inputs = load_tensors(folder / EXAMPLES)
    network = TASKS[read_run(folder)["kind"]].network(inputs["features"].shape[-1])
    network.load_state_dict(load_tensors(folder / WEIGHTS))
    notes = Dim("notes")
    is_graph = len(inputs) > 1
    # One song at a time, so the batch is fixed, which lets ONNX Runtime simplify more.
    inputs = inputs if is_graph else {"features": inputs["features"][:1]}
    graph = torch_to_onnx(
        network,
        inputs,
        ["scores"],
        [{0 if is_graph else 1: Dim("groups") if name == "sizes" else notes} for name in inputs],
    )
    found = run(graph, "scores", [values.numpy() for values in inputs.values()])
    check_match(str(folder), found, network(*inputs.values()).numpy())
    return graph
