"""A CycleGAN run's generators as checked ONNX graphs, with their styles."""

from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.export import Dim

from tuneit.arranger.decoding import Tables
from tuneit.errors import TuneitError
from tuneit.runtime.manifest import ROLL, SLOTS, Network
from tuneit.runtime.model import SHIPPED, shipped_model
from tuneit.styles.format_1 import migrated_styles
from tuneit.styles.style import styles_to_json
from tuneit_train.export.onnx_files import HALF_TOLERANCE, check_match, in_half_precision, run, torch_to_onnx
from tuneit_train.gan.band_translator import BandTranslator
from tuneit_train.gan.format_1 import has_old_generator, saved_recipe
from tuneit_train.gan.recipe import Recipe
from tuneit_train.gan.run import load_translator, styles_file
from tuneit_train.gan.translators import RollTranslator
from tuneit_train.runs import EXAMPLES, load_tensors, read_run

Files = dict[str, bytes]


@torch.no_grad()
def export_generators(folder: Path, band_name: str) -> tuple[dict[str, Network], Files]:
    """By target genre, and the files that they name."""
    description = read_run(folder)
    if "best_step" not in description:
        raise TuneitError(f"{folder}: this run has not finished; repeat its command to carry on")
    genres, recipe = description["genres"], saved_recipe(description)
    public = {**recipe, **{name: Path(recipe[name]).name for name in ("critic", "start_from")}, "named": {}}
    scores = {"training_minutes": description["minutes"], "best_step": description["best_step"]}
    band = Network(f"{band_name}.onnx", SLOTS, genres, f"{band_name}.fp16.onnx", recipe=public, scores=scores)
    if has_old_generator(description):
        shipped = next(iter(shipped_model().manifest.generators.values()))
        files = {ours: (SHIPPED / theirs).read_bytes() for ours, theirs in zip(band.files, shipped.files, strict=False)}
        books = [
            migrated_styles(styles_file(folder, n).read_text(), feel) for n, feel in enumerate(description["feel"])
        ]
        return _with_styles(
            replace(band, genres=shipped.genres), files, genres, [styles_to_json(own).encode() for own in books]
        )
    translator, inputs = load_translator(folder, Recipe(**recipe)), load_tensors(folder / EXAMPLES)
    if isinstance(translator, BandTranslator):
        graphs = _checked(translator.network, inputs, list(Tables._fields), str(folder))
        books_as_json = [styles_file(folder, n).read_bytes() for n in range(len(genres))]
        return _with_styles(band, dict(zip(band.files, graphs, strict=True)), genres, books_as_json)
    assert isinstance(translator, RollTranslator)
    networks, files = {}, {}
    for genre, network in zip(genres, translator.networks, strict=True):
        others = [other for other in genres if other != genre]
        networks[genre] = replace(
            band, file=f"to-{genre}.onnx", half_file=f"to-{genre}.fp16.onnx", encoding=ROLL, genres=others
        )
        graphs = _checked(network, {"roll": translator.real(inputs)}, ["redrawn"], f"{folder} to {genre}")
        files |= zip(networks[genre].files, graphs, strict=True)
    return networks, files


def _with_styles(
    band: Network, files: Files, genres: list[str], books: list[bytes]
) -> tuple[dict[str, Network], Files]:
    names = [f"styles-{genre}.json" for genre in genres]
    networks = {genre: replace(band, styles=name) for genre, name in zip(genres, names, strict=True)}
    return networks, files | dict(zip(names, books, strict=True))


def _checked(network: nn.Module, inputs: dict[str, Tensor], outputs: list[str], name: str) -> list[bytes]:
    """The graph and its float16 twin."""
    # The exporter takes an axis of length one to be fixed.
    inputs, batch = {key: torch.cat([values, values[:1]]) for key, values in inputs.items()}, Dim("batch")
    graph = torch_to_onnx(network, inputs, outputs, [{0: batch}] * len(inputs))
    half, answers, arrays = (
        in_half_precision(graph),
        network(*inputs.values()),
        [own.numpy() for own in inputs.values()],
    )
    for output, expected in zip(outputs, answers if len(outputs) > 1 else [answers], strict=True):
        check_match(name, run(graph, output, arrays), expected.numpy())
        check_match(f"{name} in float16", run(half, output, arrays), expected.numpy(), HALF_TOLERANCE, share=0.999)
    return [graph.SerializeToString(), half.SerializeToString()]
