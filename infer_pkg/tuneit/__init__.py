"""Rewrite a MIDI song in another genre, and score the genre of many files."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from tuneit.errors import DeviceError, MidiError, ModelError, TuneitError, UsageError

if TYPE_CHECKING:
    from tuneit.arranger.arranger import Settings
    from tuneit.batch.scoring import Score, score, score_many
    from tuneit.batch.transferring import Transfer, transfer, transfer_many
    from tuneit.report.audio import render_audio
    from tuneit.report.comparison import compare
    from tuneit.runtime.model import Model, load_model

# Unless it finds this as it loads, ONNX Runtime stores a device identifier and reports to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = [
    "DeviceError",
    "MidiError",
    "Model",
    "ModelError",
    "Score",
    "Settings",
    "Transfer",
    "TuneitError",
    "UsageError",
    "compare",
    "load_model",
    "render_audio",
    "score",
    "score_many",
    "transfer",
    "transfer_many",
]
_MODULES = {
    "arranger.arranger": ("Settings",),
    "report.audio": ("render_audio",),
    "runtime.model": ("Model", "load_model"),
    "report.comparison": ("compare",),
    "batch.scoring": ("Score", "score", "score_many"),
    "batch.transferring": ("Transfer", "transfer", "transfer_many"),
}


def __getattr__(name: str) -> object:
    """Import on first use, so that `tuneit --help` loads neither numpy nor ONNX Runtime."""
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"tuneit.{module}"), name)
    raise AttributeError(f"module 'tuneit' has no attribute '{name}'")
