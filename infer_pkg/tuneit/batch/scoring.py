"""The genre of files, by the thousand."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

from tuneit.batch.files import PathLike, all_midi_files
from tuneit.batch.workers import parallel_map
from tuneit.errors import MidiError
from tuneit.genre.scores import Genres, Heard, Score, Scorer, make_scorer
from tuneit.runtime.manifest import HISTOGRAMS
from tuneit.runtime.model import ModelLike, as_model

FILES_THAT_REPAY_A_GPU = 1000
GPU_BATCH_SONGS = 64


def score_many(
    paths: PathLike | Iterable[PathLike],
    *,
    model: ModelLike = None,
    classifier: str | None = None,
    genres: Genres = None,
    jobs: int | None = None,
) -> Iterator[Score]:
    """Files and folders, in a stable order as they finish. A bad file gives a Score with an `error`."""
    files = all_midi_files(paths)
    head = list(islice(files, FILES_THAT_REPAY_A_GPU))
    model = as_model(model)
    network = model.classifier_entry(classifier)
    # The network that reads histograms is a small share of the work.
    suits_gpu = not network.cpu_only and network.encoding != HISTOGRAMS
    scorer = make_scorer(model.for_batch(len(head) == FILES_THAT_REPAY_A_GPU and suits_gpu), classifier, genres)
    if scorer.model.device == "cuda":
        yield from score_across_songs(chain(head, files), scorer, jobs)
    else:
        work = partial(_score_file, scorer=scorer)
        yield from parallel_map(work, chain(head, files), jobs, chunk=2 if len(head) < 100 else 8)


def score_across_songs(files: Iterable[Path], scorer: Scorer, jobs: int | None = None) -> Iterator[Score]:
    """Workers read and encode, and this process sends many songs' phrases to the device at once."""
    in_worker = replace(scorer, model=replace(scorer.model, threads=1))
    heard = parallel_map(partial(_hear, scorer=in_worker), files, jobs, chunk=8)
    while songs := list(islice(heard, GPU_BATCH_SONGS)):
        yield from _classify(songs, scorer)


def _score_file(path: Path, scorer: Scorer) -> Score:
    return next(_classify([_hear(path, scorer)], scorer))


def _hear(path: Path, scorer: Scorer) -> Heard | Score:
    try:
        return scorer.hear(path)
    except MidiError as error:
        return Score(path, error=str(error).removeprefix(f"{path}: "))


def _classify(songs: list[Heard | Score], scorer: Scorer) -> Iterator[Score]:
    scores = scorer.classify([song for song in songs if isinstance(song, Heard)])
    return (next(scores) if isinstance(song, Heard) else song for song in songs)
