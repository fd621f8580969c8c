"""A run's generators, with the weights that they start from."""

from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor

from tuneit.arranger.features import ANY_GENRE, VALUES
from tuneit.errors import TuneitError, UsageError
from tuneit.runtime import model
from tuneit.runtime.manifest import MANIFEST, SLOTS, read_manifest
from tuneit_train.gan.band_translator import BandTranslator
from tuneit_train.gan.recipe import SHIPPED, Recipe
from tuneit_train.gan.translators import RollTranslator, Translator
from tuneit_train.runs import load_tensors, read_run

LAST, BEST = "last.pt", "best.pt"
EMBEDDING = "network.embedding.weight"


def new_translator(recipe: Recipe) -> Translator:
    if recipe.generator != "compact":
        return RollTranslator(recipe.generator, len(recipe.genres), recipe.width)
    if len(recipe.genres) >= VALUES:
        raise UsageError(f"one network takes at most {VALUES - 1} genres")
    return BandTranslator(recipe.width)


def started_translator(recipe: Recipe) -> Translator:
    """A genre that the earlier network lacks starts as its guess for any genre. Another width starts afresh."""
    torch.manual_seed(recipe.seed)
    translator = new_translator(recipe)
    if not recipe.start_from or not isinstance(translator, BandTranslator):
        return translator
    weights, genres = _earlier(model.SHIPPED if recipe.start_from == SHIPPED else Path(recipe.start_from))
    if any(name not in weights or weights[name].shape != own.shape for name, own in translator.state_dict().items()):
        if recipe.start_from == SHIPPED:
            return translator
        raise TuneitError(f"{recipe.start_from}: its network is not of width {recipe.width}")
    rows = [genres.index(genre) + 1 if genre in genres else ANY_GENRE for genre in recipe.genres]
    weights[EMBEDDING][1 : len(rows) + 1] = weights[EMBEDDING][rows]
    translator.load_state_dict(weights, strict=False)
    return translator


def _earlier(folder: Path) -> tuple[dict[str, Tensor], list[str]]:
    if not (folder / MANIFEST).exists():
        return load_tensors(folder / BEST), read_run(folder)["genres"]
    network = next((own for own in read_manifest(folder).generators.values() if own.encoding == SLOTS), None)
    if network is None:
        raise TuneitError(f"{folder}: has no band network to start from")
    tensors = onnx.ModelProto.FromString((folder / network.file).read_bytes()).graph.initializer
    return {f"network.{own.name}": torch.tensor(numpy_helper.to_array(own)) for own in tensors}, network.genres
