"""A run folder: what was trained, how, and its weights."""

import json
import pickle
from pathlib import Path
from typing import Any

import torch

from tuneit.batch.files import atomic_path
from tuneit.errors import TuneitError
from tuneit_train.json_files import write_json

FORMAT_VERSION = 2  # version 1 has another compact generator
DESCRIPTION, EXAMPLES = "run.json", "examples.pt"
WEIGHTS, CONVERTED, REFERENCE = "weights.pt", "model.onnx", "reference.npz"
OPSET = 18


def describe_run(folder: Path, **description: Any) -> None:
    write_json(folder / DESCRIPTION, {"format_version": FORMAT_VERSION, **description})


def read_run(folder: Path) -> dict[str, Any]:
    try:
        description = json.loads((folder / DESCRIPTION).read_bytes())
    except (OSError, ValueError) as error:
        raise TuneitError(f"{folder}: not a run folder: it has no readable {DESCRIPTION}") from error
    if description["format_version"] > FORMAT_VERSION:
        raise TuneitError(f"{folder}: run format {description['format_version']} needs a newer tuneit")
    return description


def save_tensors(path: Path, state: dict[str, Any]) -> None:
    with atomic_path(path) as partial, partial.open("wb") as file:
        torch.save(state, file)


def load_tensors(path: Path) -> dict[str, Any]:
    try:
        return torch.load(path, map_location="cpu", weights_only=True)
    except (OSError, RuntimeError, EOFError, pickle.UnpicklingError) as error:
        raise TuneitError(f"{path}: missing or damaged checkpoint") from error
