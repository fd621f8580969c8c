"""A trained generator as an ONNX graph, with the real phrases to check it on."""

from dataclasses import dataclass

import onnx
import torch
from torch import Tensor, nn
from torch.export import Dim

from tuneit.manifest import ROLL, SHEET
from tuneit.roll import STEPS_PER_BEAT
from tuneit_train.gan.batches import LEAD_SOUNDING, Batch
from tuneit_train.gan.compact import CompactNetwork
from tuneit_train.gan.translators import RollTranslator, SheetTranslator, Translator
from tuneit_train.onnx_files import torch_to_onnx


class ToGenre(nn.Module):
    def __init__(self, network: CompactNetwork, genre: int) -> None:
        super().__init__()
        self.network, self.genre = network, genre

    def forward(self, lead: Tensor, harmony: Tensor, sketch: Tensor) -> Tensor:
        return self.network(lead, harmony, sketch, self.genre)


@dataclass(frozen=True)
class Exportable:
    module: nn.Module
    inputs: dict[str, Tensor]
    output: str
    encoding: str

    def to_onnx(self) -> onnx.ModelProto:
        batch, beats = Dim("batch"), Dim("beats")
        lengths = {"lead": STEPS_PER_BEAT * beats, "harmony": beats, "sketch": STEPS_PER_BEAT * beats}
        free_axes: list[dict[int, object]] = [
            {0: batch, 1: lengths[name]} if name in lengths else {0: batch} for name in self.inputs
        ]
        return torch_to_onnx(self.module, self.inputs, [self.output], free_axes)

    @torch.no_grad()
    def expected(self) -> Tensor:
        return self.module(*self.inputs.values())


def exportable(translator: Translator, target: int, phrases: Batch) -> Exportable:
    if isinstance(translator, SheetTranslator):
        inputs = {
            "lead": phrases["cells"] & LEAD_SOUNDING,
            "harmony": phrases["harmony"],
            "sketch": phrases["laid"][:, target],
        }
        floats = {name: values.float().contiguous() for name, values in inputs.items()}
        return Exportable(ToGenre(translator.network, target), floats, "scores", SHEET)
    assert isinstance(translator, RollTranslator)
    return Exportable(translator.networks[target], {"roll": translator.real(phrases)}, "redrawn", ROLL)
