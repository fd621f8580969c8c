"""A model folder, opened for use."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path

import tuneit_exported
from onnxruntime.capi import onnxruntime_pybind11_state as runtime

from tuneit.arranger.generators import Generator, RollGenerator, SheetGenerator
from tuneit.batch.files import PathLike
from tuneit.errors import DeviceError, ModelError, UsageError
from tuneit.performance.feel import Feel
from tuneit.runtime.batching import BatchingSession
from tuneit.runtime.classifier import Classifier
from tuneit.runtime.devices import Session, check_device, missing_for_cuda
from tuneit.runtime.genres import match_genre
from tuneit.runtime.manifest import SHEET, Manifest, Network, read_manifest

SHIPPED = Path(tuneit_exported.__file__).parent
LOAD_ERRORS = (runtime.Fail, runtime.InvalidArgument, runtime.InvalidGraph, runtime.InvalidProtobuf, RuntimeError)


@dataclass(frozen=True, eq=False)
class Model:
    """Small enough to send to a worker process, which then opens each network once."""

    folder: Path
    manifest: Manifest
    device: str = "auto"
    threads: int = 0

    def target(self, genre: str) -> str:
        if not self.manifest.generators:
            raise UsageError(f"{self.folder}: this model has no generator")
        return match_genre(genre, self.manifest.generators)

    def generator(self, target: str) -> Generator:
        network = self.manifest.generators[self.target(target)]
        kind = SheetGenerator if network.encoding == SHEET else RollGenerator
        return kind(self._session(network), Feel(**network.feel) if network.feel else None)

    def classifier_entry(self, name: str | None = None) -> Network:
        classifiers = self.manifest.classifiers
        if not classifiers:
            raise UsageError(f"{self.folder}: this model has no classifier")
        if name is not None and name.casefold() not in classifiers:
            raise UsageError(f"unknown classifier '{name}': choose from {', '.join(classifiers)}")
        return classifiers[(name or next(iter(classifiers))).casefold()]

    def classifier(self, name: str | None = None) -> Classifier:
        network = self.classifier_entry(name)
        return Classifier(self._session(network), network.genres, network.encoding)

    def for_batch(self, repays_gpu: bool) -> "Model":
        """Settle `auto`: the GPU takes a second or more to start, so only large jobs get it."""
        if self.device == "auto" and repays_gpu and not missing_for_cuda():
            on_gpu = replace(self, device="cuda")
            try:
                on_gpu._session(next(iter((self.manifest.classifiers | self.manifest.generators).values())))
            except DeviceError:
                pass
            else:
                return on_gpu
        return self if self.device == "cuda" else replace(self, device="cpu", threads=1)

    def _session(self, network: Network) -> Session:
        device = "cuda" if self.device == "cuda" else "cpu"
        name = network.half_file if device == "cuda" and network.half_file else network.file
        return _opener(os.getpid())(self.folder / name, self.manifest.checksums[name], device, self.threads)


def load_model(folder: PathLike | None = None, device: str = "auto", threads: int = 0) -> Model:
    """The model in `folder`, or the shipped one."""
    check_device(device)
    path = SHIPPED if folder is None else Path(folder)
    return Model(path, read_manifest(path), device, threads)


@cache
def _opener(_process: int) -> Callable[[Path, str, str, int], Session]:
    """A forked process has none of its parent's threads, so it must neither use nor close its parent's sessions."""
    return lru_cache(maxsize=32)(_open)


def _open(path: Path, _checksum: str, device: str, threads: int) -> Session:
    """The unused argument keeps a replaced file from getting a stale session."""
    try:
        return (BatchingSession if device == "cuda" else Session)(path.read_bytes(), device, threads)
    except (OSError, *LOAD_ERRORS) as error:
        cause = str(error).strip().splitlines()[0]
        if device == "cuda":
            raise DeviceError(f"cannot use CUDA for {path}: {cause}") from error
        raise ModelError(f"{path}: ONNX Runtime cannot load it: {cause}") from error
