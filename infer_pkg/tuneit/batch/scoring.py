"""The genre of files, by the thousand."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np

from tuneit.api import Score, make_score
from tuneit.batch.files import PathLike, all_midi_files
from tuneit.batch.sources import read_midi
from tuneit.batch.workers import parallel_map
from tuneit.errors import MidiError
from tuneit.music.arrays import (
    Indices,
    Ints,
    Phrases,
)
from tuneit.runtime.classifier import Classifier, played_phrases
from tuneit.runtime.model import Model, ModelLike, as_model

FILES_THAT_REPAY_A_GPU = 1000
GPU_BATCH_SONGS = 64

Encoded = tuple[Indices, Phrases, tuple[str, ...]]


def score_many(
    paths: PathLike | Iterable[PathLike],
    *,
    model: ModelLike = None,
    classifier: str | None = None,
    jobs: int | None = None,
) -> Iterator[Score]:
    """Files and folders, in a stable order as they finish. A bad file gives a Score with an `error`."""
    files = all_midi_files(paths)
    head = list(islice(files, FILES_THAT_REPAY_A_GPU))
    model = as_model(model)
    model = model.for_batch(len(head) == FILES_THAT_REPAY_A_GPU and not model.classifier_entry(classifier).cpu_only)
    if model.device == "cuda":
        yield from score_across_songs(chain(head, files), model, classifier, jobs)
    else:
        work = partial(_score_file, model=model, classifier=classifier)
        yield from parallel_map(work, chain(head, files), jobs, chunk=2 if len(head) < 100 else 8)


def score_across_songs(
    files: Iterable[Path], model: Model, classifier: str | None = None, jobs: int | None = None
) -> Iterator[Score]:
    """Workers read and encode, and this process sends many songs' phrases to the device at once."""
    encoded = parallel_map(partial(_encode, model=replace(model, threads=1)), files, jobs, chunk=8)
    while songs := list(islice(encoded, GPU_BATCH_SONGS)):
        yield from _classify(songs, model.classifier(classifier))


def _score_file(path: Path, model: Model, classifier: str | None) -> Score:
    return next(_classify([_encode(path, model)], model.classifier(classifier)))


def _encode(path: Path, model: Model) -> tuple[Path, Encoded | str]:
    try:
        song = read_midi(path)
        return path, (*played_phrases(song, model), song.repairs)
    except MidiError as error:
        return path, str(error).removeprefix(f"{path}: ")


def _classify(songs: list[tuple[Path, Encoded | str]], classifier: Classifier) -> Iterator[Score]:
    rolls = [song[1] for _, song in songs if not isinstance(song, str)]
    rows: Iterator[Ints] = iter(classifier.probabilities(np.concatenate(rolls)) if rolls else [])
    for path, song in songs:
        if isinstance(song, str):
            yield Score(path, error=song)
            continue
        numbers, _, repairs = song
        yield make_score(path, classifier, numbers, np.array(list(islice(rows, len(numbers)))), repairs)
