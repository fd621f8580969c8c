"""The manifest of a model folder, and the checks that the folder is whole."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tuneit.errors import ModelError

FORMAT_VERSION = 2  # version 1 has no analysis networks, and SHEET generators in place of SLOTS ones
MANIFEST = "manifest.json"
SHEET = "sheet"  # only its styles are used
# What a network takes: the notes that a band is to play, a two-channel roll, a one-channel roll, or that as a vector.
SLOTS, ONSET_ROLL, ROLL, FLAT_ROLL = "slots", "onset-roll", "roll", "flat-roll"
HISTOGRAMS = "histograms"  # of a whole band; such a classifier has a last class for music of none of its genres
ANALYSIS = "analysis"  # each of those networks takes its own features
ENCODINGS = {
    "generators": (SLOTS, SHEET, ROLL),
    "classifiers": (HISTOGRAMS, ONSET_ROLL, FLAT_ROLL),
    "analysis": (ANALYSIS,),
}


@dataclass(frozen=True)
class Network:
    file: str
    encoding: str
    genres: list[str]  # a classifier's classes, a band network's genres, or those that a roll generator comes from
    half_file: str | None = None  # the same network in float16, for GPUs
    styles: str | None = None  # the file of a band's styles
    feel: dict[str, Any] | None = None  # a SHEET generator's
    recipe: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, Any] = field(default_factory=dict)

    @property
    def files(self) -> list[str]:
        return [name for name in (self.file, self.half_file, self.styles) if name]

    @property
    def cpu_only(self) -> bool:
        """CUDA has no operator for decision trees."""
        return self.file == "rf.onnx"


@dataclass(frozen=True)
class Manifest:
    genres: list[str]
    generators: dict[str, Network]  # by target genre
    classifiers: dict[str, Network]  # the first is the default
    checksums: dict[str, str]
    analysis: dict[str, Network] = field(default_factory=dict)  # those that it lacks come from the shipped model
    format_version: int = FORMAT_VERSION


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def read_manifest(folder: Path, checks_files: bool = True) -> Manifest:
    path = folder / MANIFEST
    try:
        content = json.loads(path.read_bytes())
        if content["format_version"] > FORMAT_VERSION:
            version = content["format_version"]
            raise ModelError(f"{path}: format version {version} is newer than {FORMAT_VERSION}; upgrade tuneit")
        networks = {
            kind: {name: Network(**entry) for name, entry in ({"analysis": {}} | content)[kind].items()}
            for kind in ENCODINGS
        }
        manifest = Manifest(**content | networks)
        entries = [(kind, network) for kind in ENCODINGS for network in networks[kind].values()]
        if unknown := [network.encoding for kind, network in entries if network.encoding not in ENCODINGS[kind]]:
            raise ValueError(f"unknown encoding {unknown[0]!r}")
        for name in sorted({name for _, network in entries for name in network.files}):
            if Path(name).name != name:
                raise ValueError(f"{name!r} is outside the model folder")
            if checks_files:
                read_checked(folder / name, manifest.checksums[name])
    except OSError as error:
        raise ModelError(f"{folder}: not a model folder: it has no readable {MANIFEST}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ModelError(f"{path}: damaged manifest ({type(error).__name__}: {error})") from error
    return manifest


def read_checked(path: Path, expected: str) -> bytes:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise ModelError(f"{path}: this file of the model is missing or unreadable") from error
    if checksum(content) != expected:
        raise ModelError(f"{path}: wrong checksum; the file is damaged or from another model")
    return content
