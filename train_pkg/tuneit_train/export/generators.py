"""Trained generators as ONNX graphs, each with real phrases and the source network's answer to them."""

from dataclasses import dataclass

import onnx
import torch
from torch.export import Dim

from tuneit.music.arrays import (
    OnnxValue,
)
from tuneit.music.piano_roll import STEPS_PER_BEAT
from tuneit.runtime.manifest import ROLL, SHEET
from tuneit_train.export.onnx_files import torch_to_onnx, with_constant
from tuneit_train.gan.batches import LEAD_SOUNDING, Batch
from tuneit_train.gan.translators import RollTranslator, SheetTranslator, Translator
from tuneit_train.networks.compact import CompactNetwork


@dataclass(frozen=True)
class Converted:
    graph: onnx.ModelProto
    encoding: str
    inputs: list[OnnxValue]
    expected: OnnxValue


@torch.no_grad()
def convert_generators(translator: Translator, phrases: Batch) -> list[Converted]:
    """One for each target genre."""
    # The exporter takes an axis of length one to be fixed.
    phrases = {name: torch.cat([values, values[:1]]) for name, values in phrases.items()}
    if isinstance(translator, SheetTranslator):
        return _convert_compact(translator.network, phrases)
    assert isinstance(translator, RollTranslator)
    roll = translator.real(phrases)
    return [
        Converted(
            torch_to_onnx(network, {"roll": roll}, ["redrawn"], [{0: Dim("batch")}]),
            ROLL,
            [roll.numpy()],
            network(roll).numpy(),
        )
        for network in translator.networks
    ]


def _convert_compact(network: CompactNetwork, phrases: Batch) -> list[Converted]:
    inputs = {"lead": phrases["cells"] & LEAD_SOUNDING, "harmony": phrases["harmony"], "sketch": phrases["sketch"]}
    inputs = {name: values.float() for name, values in inputs.items()}
    batch, beats = Dim("batch"), Dim("beats")
    by_step: dict[int, object] = {0: batch, 1: STEPS_PER_BEAT * beats}
    embeddings = network.genre.weight.detach()
    example = inputs | {"target": embeddings[0].clone()}
    graph = torch_to_onnx(network, example, ["scores"], [by_step, {0: batch, 1: beats}, by_step, {}])
    arrays = [values.numpy() for values in inputs.values()]
    return [
        Converted(
            with_constant(graph, "target", genre.numpy()), SHEET, arrays, network(*inputs.values(), genre).numpy()
        )
        for genre in embeddings
    ]
