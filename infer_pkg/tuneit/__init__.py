"""Rewrite a MIDI song in another genre, and score the genre of many files."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from tuneit.errors import DeviceError, MidiError, ModelError, TuneitError, UsageError

if TYPE_CHECKING:
    from tuneit.analysis.chart import Chart
    from tuneit.api import Rewrite, chart, list_styles, piano_rolls, rewrite
    from tuneit.arranger.settings import Settings
    from tuneit.batch.auditioning import audition
    from tuneit.batch.comparing import compare
    from tuneit.batch.rendering import render_audio
    from tuneit.batch.scoring import score_many
    from tuneit.batch.transferring import Transfer, transfer, transfer_many
    from tuneit.genre.scores import Score, score
    from tuneit.runtime.model import Model, load_model

# Unless it finds this as it loads, ONNX Runtime stores a device identifier and reports to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__version__ = "0.2.0"
__all__ = [
    "Chart",
    "DeviceError",
    "MidiError",
    "Model",
    "ModelError",
    "Rewrite",
    "Score",
    "Settings",
    "Transfer",
    "TuneitError",
    "UsageError",
    "audition",
    "chart",
    "compare",
    "list_styles",
    "load_model",
    "piano_rolls",
    "render_audio",
    "rewrite",
    "score",
    "score_many",
    "transfer",
    "transfer_many",
]
_MODULES = {
    "analysis.chart": ("Chart",),
    "api": ("Rewrite", "chart", "list_styles", "piano_rolls", "rewrite"),
    "arranger.settings": ("Settings",),
    "batch.auditioning": ("audition",),
    "batch.comparing": ("compare",),
    "batch.rendering": ("render_audio",),
    "batch.scoring": ("score_many",),
    "batch.transferring": ("Transfer", "transfer", "transfer_many"),
    "genre.scores": ("Score", "score"),
    "runtime.model": ("Model", "load_model"),
}


def __getattr__(name: str) -> object:
    """Import on first use, so that `tuneit --help` loads neither numpy nor ONNX Runtime."""
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"tuneit.{module}"), name)
    raise AttributeError(f"module 'tuneit' has no attribute '{name}'")


def __dir__() -> list[str]:
    return [*__all__, *(name for name in globals() if name.startswith("__"))]
