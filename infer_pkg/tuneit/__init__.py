"""Rewrite a MIDI song in another genre, and score the genre of many files."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from tuneit.errors import DeviceError, MidiError, ModelError, TuneitError, UsageError

if TYPE_CHECKING:
    from tuneit.arrange.arranger import Settings
    from tuneit.audio import render_audio
    from tuneit.models import Model, load_model
    from tuneit.page.comparison import compare
    from tuneit.scoring import Score, score, score_many
    from tuneit.transferring import Transfer, transfer, transfer_many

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
    "arrange.arranger": ("Settings",),
    "audio": ("render_audio",),
    "models": ("Model", "load_model"),
    "page.comparison": ("compare",),
    "scoring": ("Score", "score", "score_many"),
    "transferring": ("Transfer", "transfer", "transfer_many"),
}


def __getattr__(name: str) -> object:
    """Import on first use, so that `tuneit --help` loads neither numpy nor ONNX Runtime."""
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"tuneit.{module}"), name)
    raise AttributeError(f"module 'tuneit' has no attribute '{name}'")
