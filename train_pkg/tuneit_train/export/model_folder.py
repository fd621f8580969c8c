"""Turns run folders into one model folder."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import onnx

from tuneit.analysis.networks import NETWORKS
from tuneit.batch.files import check_output, write_atomically
from tuneit.errors import TuneitError
from tuneit.runtime.manifest import ANALYSIS, MANIFEST, Manifest, Network, checksum, read_manifest
from tuneit.runtime.model import SHIPPED
from tuneit_train.export.analysis import export_analysis
from tuneit_train.export.classifiers import default_first, export_classifier
from tuneit_train.export.generators import export_generators
from tuneit_train.json_files import write_json
from tuneit_train.runs import DESCRIPTION, read_run


def export(runs: list[Path], out: Path, force: bool = False) -> Manifest:
    """Nothing is written until every network has matched its source.

    A model folder among the runs gives the networks that no run does, and "shipped" names the shipped one.
    """
    check_output(out / MANIFEST, [], force)
    files: dict[str, bytes] = {}
    generators: dict[str, Network] = {}
    classifiers: dict[str, Network] = {}
    analysis: dict[str, Network] = {}
    runs = [SHIPPED if str(folder) == "shipped" and not folder.exists() else folder for folder in runs]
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
        # A model folder keeps its own band for the genres that no run gives.
        is_taken = any(set(read_manifest(model).generators) - set(genres) for model in models) or "band.onnx" in files
        networks, contents = export_generators(folder, f"band-{genres[0]}" if is_taken else "band")
        if twice := networks.keys() & generators.keys():
            raise TuneitError(f"two of the runs give the genre '{min(twice)}'; export them to separate folders")
        generators |= networks
        files |= contents
    for folder in models:
        earlier = read_manifest(folder)
        for ours, theirs in (
            (generators, earlier.generators),
            (classifiers, earlier.classifiers),
            (analysis, earlier.analysis),
        ):
            for name, network in theirs.items():
                if ours.setdefault(name, network) is network:
                    files |= {file: (folder / file).read_bytes() for file in network.files}
    genres = sorted({*generators, *(genre for network in classifiers.values() for genre in network.genres)})
    manifest = Manifest(
        genres,
        dict(sorted(generators.items())),
        default_first(classifiers),
        {name: checksum(content) for name, content in files.items()},
        analysis,
    )
    for name in files:
        check_output(out / name, [], force)
    for name, content in files.items():
        write_atomically(out / name, content)
    write_json(out / MANIFEST, asdict(manifest))
    return manifest
