"""Chooses the device and the precision for training, and joins the other processes under torchrun."""

import os
from dataclasses import dataclass
from typing import Any

import torch
import torch.distributed as distributed

from tuneit.errors import DeviceError
from tuneit.runtime.devices import check_device


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    half: torch.dtype | None  # the dtype of mixed precision, if it is on
    rank: int = 0
    processes: int = 1

    @property
    def is_main(self) -> bool:
        return self.rank == 0

    def from_main(self, value: Any) -> Any:
        """The first process's value, in every process."""
        box = [value]
        if self.processes > 1:
            distributed.broadcast_object_list(box, src=0)
        return box[0]

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, self.half, enabled=self.half is not None)

    def scaler(self) -> torch.amp.GradScaler:
        return torch.amp.GradScaler(self.device.type, enabled=self.half == torch.float16)


def find_hardware(device: str = "auto", mixed_precision: bool = True) -> Hardware:
    check_device(device)
    if device == "cuda" and not torch.cuda.is_available():
        raise DeviceError(f"--device cuda: torch {torch.__version__} finds no CUDA GPU")
    half: torch.dtype | None
    if device != "cpu" and torch.cuda.is_available():
        chosen = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(chosen)
        half = torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    else:
        # Without these instructions bfloat16 is emulated, and slower than float32.
        chosen, half = torch.device("cpu"), torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else None
    half = half if mixed_precision else None
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        return Hardware(chosen, half)
    if not distributed.is_initialized():
        distributed.init_process_group("nccl" if chosen.type == "cuda" else "gloo")
    return Hardware(chosen, half, distributed.get_rank(), distributed.get_world_size())
