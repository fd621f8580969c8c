"""Rewrites songs in another genre, from file to file."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from tuneit.analysis.chart import Analysis, analyse
from tuneit.analysis.roles import MELODY
from tuneit.arranger.arranger import Settings, arrange
from tuneit.batch.destinations import Job, plan_jobs
from tuneit.batch.files import PathLike, check_output, write_atomically
from tuneit.batch.stamp import make_stamp, stamped
from tuneit.batch.workers import parallel_map
from tuneit.errors import MidiError, TuneitError
from tuneit.midi.read import read_midi
from tuneit.midi.write import midi_bytes
from tuneit.music.measures import harmony_kept, notes_kept
from tuneit.music.piano_roll import sixteenths
from tuneit.music.song import Song
from tuneit.runtime.classifier import likeliest
from tuneit.runtime.genres import match_genre
from tuneit.runtime.manifest import ROLL
from tuneit.runtime.model import Model, load_model

FILES_THAT_REPAY_A_GPU = 5  # with one of the paper's generators; the compact one is too small ever to repay it


@dataclass(frozen=True)
class Transfer:
    input: Path
    output: Path
    target: str
    source: str | None = None
    before: dict[str, float] = field(default_factory=dict)
    after: dict[str, float] = field(default_factory=dict)
    melody_kept: float | None = None
    harmony_kept: float | None = None
    left_out: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    skipped: bool = False  # an earlier run of the batch already wrote it
    error: str | None = None


def transfer(
    path: PathLike,
    to: str,
    output: PathLike | None = None,
    *,
    settings: Settings | None = None,
    model: Model | None = None,
    force: bool = False,
) -> Transfer:
    """Rewrite one file, by default beside it as `song.jazz.mid`. Raises a TuneitError on failure."""
    model = model or load_model()
    target = model.target(to)
    job = Job.single(Path(path), target, Path(output) if output else None)
    check_output(job.output, [job.input], force)
    result, content = _rewrite(job, target, _checked(settings, model), model)
    write_atomically(job.output, content)
    return result


def transfer_many(
    paths: PathLike | Iterable[PathLike],
    to: str,
    folder: PathLike | None = None,
    *,
    settings: Settings | None = None,
    model: Model | None = None,
    force: bool = False,
    jobs: int | None = None,
) -> Iterator[Transfer]:
    """Files and folders, in a stable order as they finish. A bad file gives a Transfer with an `error`."""
    model = model or load_model()
    target, settings = model.target(to), _checked(settings, model)
    planned = plan_jobs(paths, target, Path(folder) if folder else None, make_stamp(model, target, settings), force)
    is_heavy = model.manifest.generators[target].encoding == ROLL
    model = model.for_batch(is_heavy and len(planned) >= FILES_THAT_REPAY_A_GPU)
    if model.device == "cuda":
        # Threads that all came upon an unopened generator would each open their own.
        model.generator(target)
    work = partial(_attempt, target=target, settings=settings, model=model)
    # Only this process writes, so a worker's death leaves nothing behind.
    for result, content in parallel_map(work, planned, jobs, chunk=1, in_threads=model.device == "cuda"):
        try:
            if content:
                write_atomically(result.output, content)
        except TuneitError as error:
            result = Transfer(result.input, result.output, target, error=str(error))
        yield result


def _checked(settings: Settings | None, model: Model) -> Settings:
    settings = settings or Settings()
    return (
        replace(settings, source=match_genre(settings.source, model.manifest.genres)) if settings.source else settings
    )


def _attempt(job: Job, target: str, settings: Settings, model: Model) -> tuple[Transfer, bytes]:
    if job.done or job.error:
        return Transfer(job.input, job.output, target, skipped=job.done, error=job.error), b""
    try:
        return _rewrite(job, target, settings, model)
    except MidiError as error:
        return Transfer(job.input, job.output, target, error=str(error)), b""


def _rewrite(job: Job, target: str, settings: Settings, model: Model) -> tuple[Transfer, bytes]:
    song = read_midi(job.input)
    analysis = analyse(song, settings.melody_track)

    def genre_of(music: Song) -> dict[str, float]:
        return model.classifier().of_song(music) if model.manifest.classifiers and len(music.pitched) else {}

    before = genre_of(song)
    source = settings.source or (likeliest(before) if before else None)
    result = arrange(analysis, model.generator(target), replace(settings, source=source))
    old, new = sixteenths(song.pitched), sixteenths(result.pitched)
    summary = Transfer(
        job.input,
        job.output,
        target,
        source,
        before,
        genre_of(result),
        round(notes_kept(old[analysis.chart.notes["role"] == MELODY], new), 4),
        round(harmony_kept(old, new), 4),
        ("drums",) if np.sum(result.notes["drum"]) < np.sum(song.notes["drum"]) else (),
        _notices(analysis, source, target),
    )
    return summary, midi_bytes(stamped(result, make_stamp(model, target, settings)))


def _notices(analysis: Analysis, source: str | None, target: str) -> tuple[str, ...]:
    notices = list(analysis.song.repairs)
    if analysis.grid.free_time:
        notices.append("played in free time; the beat was found from the notes")
    if source == target:
        notices.append(f"already {target}; rearranged all the same")
    return tuple(notices)
