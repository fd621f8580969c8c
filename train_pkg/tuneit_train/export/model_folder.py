"""Turns run folders into one model folder."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from tuneit.analysis.networks import NETWORKS
from tuneit.batch.files import check_output, write_atomically
from tuneit.errors import TuneitError
from tuneit.runtime.manifest import ANALYSIS, MANIFEST, SHEET, Manifest, Network, checksum, read_manifest
from tuneit_train.export.analysis import export_analysis
from tuneit_train.export.classifiers import export_classifier
from tuneit_train.export.generators import Converted, convert_generators
from tuneit_train.export.onnx_files import HALF_TOLERANCE, check_match, in_half_precision, run
from tuneit_train.gan.recipe import Recipe
from tuneit_train.gan.run import EXAMPLES, load_translator, styles_file
from tuneit_train.json_files import write_json
from tuneit_train.runs import DESCRIPTION, load_tensors, read_run


def export(runs: list[Path], out: Path, force: bool = False) -> Manifest:
    """Nothing is written until every network has matched its source.

    A model folder among the runs gives the networks that no run does.
    """
    check_output(out / MANIFEST, [], force)
    files: dict[str, bytes] = {}
    generators: dict[str, Network] = {}
    classifiers: dict[str, Network] = {}
    analysis: dict[str, Network] = {}
    models = [folder for folder in runs if (folder / MANIFEST).exists() and not (folder / DESCRIPTION).exists()]

    def store(name: str, graph: onnx.ModelProto, half: onnx.ModelProto | None) -> dict[str, Any]:
        names = {"file": f"{name}.onnx", "half_file": f"{name}.fp16.onnx" if half else None}
        if names["file"] in files:
            raise TuneitError(f"two of the runs give the network '{name}'; export them to separate folders")
        files.update(
            {
                file: model.SerializeToString()
                for file, model in zip(names.values(), (graph, half), strict=True)
                if file and model
            }
        )
        return names

    for folder in (folder for folder in runs if folder not in models):
        description = read_run(folder)
        genres, recipe, kind = description["genres"], description["recipe"], description["kind"]
        if kind in NETWORKS:
            names = store(kind, export_analysis(folder), None)
            scores = description["scores"] | {"training_minutes": description["minutes"]}
            analysis[kind] = Network(**names, encoding=ANALYSIS, genres=[], recipe=recipe, scores=scores)
            continue
        if kind != "cyclegan":
            graph, half, encoding, notes = export_classifier(folder)
            scores = description["scores"] | notes
            classifiers[kind] = Network(
                **store(kind, graph, half), encoding=encoding, genres=genres, recipe=recipe, scores=scores
            )
            continue
        if "feel" not in description:
            raise TuneitError(f"{folder}: this run has not finished; repeat its command to carry on")
        converted = convert_generators(load_translator(folder, Recipe(**recipe)), load_tensors(folder / EXAMPLES))
        for target, (genre, source) in enumerate(zip(genres, converted, strict=True)):
            if source.encoding == SHEET:
                source.graph.metadata_props.add(key="styles", value=styles_file(folder, target).read_text())
            generators[genre] = Network(
                **store(f"to-{genre}", source.graph, _checked_half(source, f"{folder} to {genre}")),
                encoding=source.encoding,
                genres=[other for other in genres if other != genre],
                feel=description["feel"][target],
                recipe=recipe | {"critic": Path(recipe["critic"]).name},
                scores={"training_minutes": description["minutes"], "best_step": description["best_step"]},
            )
    for folder in models:
        earlier = read_manifest(folder)
        for ours, theirs in (
            (generators, earlier.generators),
            (classifiers, earlier.classifiers),
            (analysis, earlier.analysis),
        ):
            for name, network in theirs.items():
                if ours.setdefault(name, network) is network:
                    files |= {file: (folder / file).read_bytes() for file in (network.file, network.half_file) if file}
    genres = sorted({*generators, *(genre for network in classifiers.values() for genre in network.genres)})
    cnn_first = dict(sorted(classifiers.items(), key=lambda item: item[0] != "cnn"))
    manifest = Manifest(
        genres, generators, cnn_first, {name: checksum(content) for name, content in files.items()}, analysis
    )
    for name in files:
        check_output(out / name, [], force)
    for name, content in files.items():
        write_atomically(out / name, content)
    write_json(out / MANIFEST, asdict(manifest))
    return manifest


def _checked_half(source: Converted, name: str) -> onnx.ModelProto:
    """Check the graph, then make its float16 twin and check that too."""
    half, output = in_half_precision(source.graph), source.graph.graph.output[0].name
    as_probability = np.exp if source.encoding == SHEET else np.asarray
    found, found_half = (as_probability(run(graph, output, source.inputs)) for graph in (source.graph, half))
    check_match(name, found, as_probability(source.expected))
    check_match(f"{name} in float16", found_half, found, HALF_TOLERANCE, share=0.999)
    return half
