"""The latency of each of a model's networks, by the number of phrases that it is given."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tuneit.analysis.accents import frames_on_onsets, frames_on_sixteenths
from tuneit.analysis.analyse import analyse
from tuneit.analysis.chroma import chord_features
from tuneit.analysis.note_graph import melody_candidates, note_graph
from tuneit.arranger.band import BandGenerator
from tuneit.arranger.features import note_features
from tuneit.bench.stages import band_slots
from tuneit.bench.timing import timed_runs
from tuneit.music.array_tools import percentile
from tuneit.music.arrays import OnnxValue
from tuneit.music.grid import written_grid
from tuneit.music.piano_roll import PHRASE_BEATS, SOUNDING
from tuneit.music.song import Song
from tuneit.runtime.classifier import Classifier, encode, played_phrases
from tuneit.runtime.devices import Session
from tuneit.runtime.model import Model

BATCH_SIZES = (1, 8, 32)
FEWEST_RUNS = {50: 5, 95: 40, 99: 200}  # for each percentile


class Subject(NamedTuple):
    name: str
    session: Session
    output: str
    inputs: Callable[[Song], Sequence[OnnxValue]]


def network_latencies(model: Model, song: Song, seconds: float) -> list[dict[str, Any]]:
    subjects = [*_generators(model), *_classifiers(model), *_readers(model)]
    excerpts = {size: _looped(song, size) for size in BATCH_SIZES}
    return [row for subject in subjects for row in _latencies(subject, excerpts, seconds / len(subjects))]


def _looped(song: Song, phrases: int) -> Song:
    """Its first phrases, going round again if it has too few."""
    turn, length = PHRASE_BEATS * (song.length // PHRASE_BEATS), phrases * PHRASE_BEATS
    one = song.notes[song.notes["end"] <= turn]
    notes = np.tile(one, int(length // turn) + 1)
    for edge in ("start", "end", "held"):
        notes[edge] = np.minimum(notes[edge] + np.arange(len(notes)) // len(one) * turn, length)
    return replace(song, notes=notes[notes["start"] < length - 0.5], length=length)


def _generators(model: Model) -> Iterator[Subject]:
    def rolls(song: Song) -> list[OnnxValue]:
        return [played_phrases(song, model)[1][:, SOUNDING, None].astype(np.float32)]

    def slots(band: BandGenerator, song: Song) -> Sequence[OnnxValue]:
        features = note_features(*band_slots(band, analyse(song, model)), band.genre_number)
        return features.categories, features.classes

    bands: dict[Session, Subject] = {}
    for target in model.manifest.generators:
        if isinstance(generator := model.generator(target), BandGenerator):
            name = f"band for {target}" if bands else "band"
            bands.setdefault(generator.session, Subject(name, generator.session, "alone", partial(slots, generator)))
        else:
            yield Subject(f"to {target}", generator.session, "redrawn", rolls)
    yield from bands.values()


def _classifiers(model: Model) -> Iterator[Subject]:
    def phrases(classifier: Classifier, song: Song) -> list[OnnxValue]:
        return [classifier.inputs(encode(song, classifier.encoding, model)[1])]

    for name, network in model.manifest.classifiers.items():
        if not (network.cpu_only and model.device == "cuda"):
            classifier = model.classifier(name)
            yield Subject(name, classifier.session, "probabilities", partial(phrases, classifier))


def _readers(model: Model) -> Iterator[Subject]:
    def graph(song: Song) -> Sequence[OnnxValue]:
        _, rows, sizes = melody_candidates(song, song.pitched)
        return note_graph(song, song.pitched[rows], sizes).inputs

    features: dict[str, Callable[[Song], Sequence[OnnxValue]]] = {
        "keyboard-melody": graph,
        "band-melody": graph,
        "bars": lambda song: [frames_on_sixteenths(song, 0.0)[None]],
        "beats": lambda song: [frames_on_onsets(song)[1][None]],
        "chords": lambda song: [chord_features(song.pitched, written_grid(song))[None]],
    }
    return (Subject(name, model.analysis_session(name), "scores", inputs) for name, inputs in features.items())


def _latencies(subject: Subject, excerpts: dict[int, Song], seconds: float) -> Iterator[dict[str, Any]]:
    a_phrase = 0.0
    for size, song in excerpts.items():
        if a_phrase * size > seconds:
            return
        inputs = map(np.ascontiguousarray, subject.inputs(song))
        times = timed_runs(partial(subject.session.run, subject.output, *inputs), seconds / len(excerpts))
        a_phrase = float(times.mean()) / 1000 / size
        percentiles = {
            f"p{rank}_ms": round(float(percentile(times, rank)), 2) if len(times) >= fewest else None
            for rank, fewest in FEWEST_RUNS.items()
        }
        rate = round(1 / a_phrase, 1)
        yield {"network": subject.name, "batch": size, **percentiles, "phrases_a_second": rate, "runs": len(times)}
