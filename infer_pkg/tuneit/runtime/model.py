"""A model folder, opened for use."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

import numpy as np
import tuneit_exported

from tuneit.batch.files import PathLike, as_path
from tuneit.errors import DeviceError, TuneitError, UsageError, whole_number
from tuneit.music.arrays import OnnxValue, Scores
from tuneit.music.piano_roll import PHRASE_STEPS, PITCHES
from tuneit.music.song import Song
from tuneit.runtime.classifier import Classifier, classes_of, played_phrases
from tuneit.runtime.devices import Session, check_device, missing_for_cuda
from tuneit.runtime.genres import match_genre
from tuneit.runtime.manifest import HISTOGRAMS, ROLL, SHEET, SLOTS, Manifest, Network, read_checked, read_manifest
from tuneit.runtime.sessions import open_session

# The arranger is imported when it is first used, since scoring needs none of it.
if TYPE_CHECKING:
    from tuneit.arranger.arranger import Generator
    from tuneit.styles.style import Style

SHIPPED = Path(tuneit_exported.__file__).parent
PHRASE_SHAPE = (1, 2, PHRASE_STEPS, PITCHES)


@dataclass(frozen=True, eq=False)
class Model:
    """Small enough to send to a worker process, which then opens each network once."""

    folder: Path
    manifest: Manifest
    device: str = "auto"
    threads: int = 0

    @property
    def identity(self) -> str:
        """Differs between models that could give different results."""
        return ascii((sorted(self.manifest.checksums.items()), [g.feel for g in self.manifest.generators.values()]))

    def target(self, genre: str) -> str:
        if not self.manifest.generators:
            raise UsageError(f"{self.folder}: this model has no generator")
        return match_genre(genre, self.manifest.generators)

    def generator(self, target: "str | Style") -> "Generator":
        """For a genre, or for the style of a user's example."""
        from tuneit.arranger.band import BandGenerator
        from tuneit.arranger.redrawing import RollGenerator

        if not isinstance(target, str):
            return BandGenerator(self._band_for_any_style(), [target])
        genre = self.target(target)
        network = self.manifest.generators[genre]
        if network.encoding == ROLL:
            return RollGenerator(self._session(network))
        if network.encoding == SHEET:
            return BandGenerator(self._band_for_any_style(), self.styles(genre), genre=genre)
        band = BandGenerator(self._session(network), self.styles(genre), genre=genre)
        return replace(band, genre_number=network.genres.index(genre) + 1) if genre in network.genres else band

    def _band_for_any_style(self) -> Session:
        """Of the folder's networks, the one that knows most genres; or else the shipped one."""
        owner = self if any(own.encoding == SLOTS for own in self.manifest.generators.values()) else shipped_model()
        bands = [own for own in owner.manifest.generators.values() if own.encoding == SLOTS]
        network = max(bands, key=lambda band: len(band.genres))
        return replace(owner, device=self.device, threads=self.threads)._session(network)

    def styles(self, genre: str) -> list["Style"]:
        """A roll generator has none."""
        network = self.manifest.generators[self.target(genre)]
        if network.encoding == SHEET:
            from tuneit.styles.format_1 import migrated_styles

            return migrated_styles(self._session(network).metadata["styles"], network.feel)
        return _styles(self.folder / network.styles, self.manifest.checksums[network.styles]) if network.styles else []

    def classifier_entry(self, name: str | None = None) -> Network:
        classifiers = self.manifest.classifiers
        if not classifiers:
            raise UsageError(f"{self.folder}: this model has no classifier")
        if name is not None and str(name).casefold() not in classifiers:
            raise UsageError(f"unknown classifier '{name}': choose from {', '.join(classifiers)}")
        return classifiers[(name or next(iter(classifiers))).casefold()]

    def classifier(self, name: str | None = None) -> Classifier:
        network = self.classifier_entry(name)
        return Classifier(self._session(network), classes_of(network), network.encoding)

    def judge(self) -> Classifier | None:
        """For transfers. It hears only pitches, so that choosing the right instruments is not enough."""
        names = [name for name, network in self.manifest.classifiers.items() if network.encoding != HISTOGRAMS]
        return self.classifier(names[0]) if names else None

    def genre_of(self, song: Song) -> dict[str, float]:
        """Empty if the model has no judge, or the song no notes."""
        if not (classifier := self.judge()) or not len(song.pitched):
            return {}
        return classifier.by_genre(classifier.probabilities(played_phrases(song, self)[1]).mean(axis=0))

    def analysis_session(self, network: str) -> Session:
        """The folder's own, or else the shipped one. They are too small to repay a GPU."""
        owner = self if network in self.manifest.analysis else shipped_model()
        return replace(owner, device="cpu", threads=self.threads)._session(owner.manifest.analysis[network])

    def analysis_scores(self, network: str, *inputs: OnnxValue) -> Scores:
        return self.analysis_session(network).run("scores", *inputs)

    def for_batch(self, repays_gpu: bool) -> "Model":
        """Settle `auto`: the GPU takes a second or more to start, so only large jobs get it."""
        if self.device == "auto" and repays_gpu and not cuda_fault():
            return replace(self, device="cuda")
        return self if self.device == "cuda" else replace(self, device="cpu", threads=1)

    def for_one_song(self) -> "Model":
        """Another core opens a transfer's networks while this one imports and reads. Only the paper's repay threads."""
        if self.device == "cuda" or any(own.encoding == ROLL for own in self.manifest.generators.values()):
            return self
        model = self.for_batch(repays_gpu=False)

        def open_networks() -> None:
            with suppress(TuneitError):  # the transfer meets it too, and reports it
                for name in ("band-melody", "keyboard-melody", "bars", "chords"):
                    model.analysis_session(name)
                model.judge()
                model._band_for_any_style()

        Thread(target=open_networks).start()
        return model

    def _session(self, network: Network) -> Session:
        device = "cuda" if self.device == "cuda" else "cpu"
        if device == "cuda" and network.cpu_only:
            raise DeviceError(f"{self.folder / network.file}: has operators that CUDA lacks; use --device cpu")
        name = network.half_file if device == "cuda" and network.half_file else network.file
        return open_session(self.folder / name, self.manifest.checksums[name], device, self.threads)


ModelLike = Model | PathLike | None


def load_model(folder: PathLike | None = None, device: str = "auto", threads: int = 0) -> Model:
    """The model in `folder`, or the shipped one."""
    check_device(device)
    if device == "cuda" and (fault := cuda_fault()):
        raise DeviceError(f"cannot use CUDA: {fault}")
    path = SHIPPED if folder is None else as_path(folder)
    # Every file is checked as it is opened. A user's folder is also checked whole, before any work starts.
    return Model(
        path, read_manifest(path, checks_files=folder is not None), device, whole_number("threads", threads, least=0)
    )


@cache
def shipped_model() -> Model:
    """For work that needs only the analysis, often in workers that each have one core."""
    return load_model(threads=1)


def as_model(model: ModelLike) -> Model:
    return model if isinstance(model, Model) else load_model(model)


@cache
def cuda_fault() -> str | None:
    """Why the GPU cannot be used. cuDNN loads at the first convolution, so only a real run can tell."""
    if missing := missing_for_cuda():
        return missing
    try:
        replace(shipped_model(), device="cuda").classifier("cnn").probabilities(np.zeros(PHRASE_SHAPE, bool))
    except DeviceError:
        return "the CUDA and cuDNN libraries did not load; install the [cuda] extra"
    return None


@lru_cache(maxsize=32)
def _styles(path: Path, checksum: str) -> list["Style"]:
    from tuneit.styles.style import styles_from_json

    return styles_from_json(read_checked(path, checksum))
