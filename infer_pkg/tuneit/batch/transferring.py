"""Rewrites songs in another genre, from file to file."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any

from tuneit.api import Rewrite, checked_wishes, example_path, rewrite
from tuneit.arranger.settings import Settings
from tuneit.batch.destinations import Job, plan_jobs
from tuneit.batch.files import PathLike, as_path, check_output, write_atomically
from tuneit.batch.stamp import transfer_stamp
from tuneit.batch.workers import parallel_map
from tuneit.errors import MidiError, TuneitError
from tuneit.report.summary import Summary
from tuneit.runtime.manifest import ROLL
from tuneit.runtime.model import Model, ModelLike, as_model

FILES_THAT_REPAY_A_GPU = 5  # with one of the paper's generators; the compact one is too small ever to repay it


@dataclass(frozen=True)
class Transfer(Summary):
    input: Path
    output: Path
    skipped: bool = False  # an earlier run of the batch already wrote it
    error: str | None = None

    @staticmethod
    def of(result: Rewrite, source: Path, output: Path) -> "Transfer":
        return Transfer(source, output, **{field.name: getattr(result, field.name) for field in fields(Summary)})


def transfer(
    path: PathLike,
    to: str | None = None,
    output: PathLike | None = None,
    *,
    settings: Settings | None = None,
    model: ModelLike = None,
    force: bool = False,
    **options: Any,
) -> Transfer:
    """Rewrite one file, by default beside it as `song.jazz.mid`. Raises a TuneitError on failure."""
    model = as_model(model)
    target, settings = checked_wishes(to, settings, options, model)
    job = Job.single(as_path(path), target, output)
    check_output(job.output, [job.input], force)
    result = rewrite(job.input, to, settings=settings, model=model)
    return Transfer.of(result, job.input, result.save(job.output, force=force))


def transfer_many(
    paths: PathLike | Iterable[PathLike],
    to: str | None = None,
    folder: PathLike | None = None,
    *,
    settings: Settings | None = None,
    model: ModelLike = None,
    force: bool = False,
    jobs: int | None = None,
    **options: Any,
) -> Iterator[Transfer]:
    """Files and folders, in a stable order as they finish. A bad file gives a Transfer with an `error`."""
    model = as_model(model)
    target, settings = checked_wishes(to, settings, options, model)
    stamp_of = partial(transfer_stamp, model=model, target=target, settings=settings)
    planned = plan_jobs(paths, target, as_path(folder) if folder else None, stamp_of, force, example_path(settings))
    is_heavy = to is not None and model.manifest.generators[target].encoding == ROLL
    model = model.for_batch(is_heavy and len(planned) >= FILES_THAT_REPAY_A_GPU)
    if model.device == "cuda" and to is not None:
        # Threads that all came upon an unopened generator would each open their own.
        model.generator(target)
    work = partial(_attempt, target=target, settings=settings, model=model)
    # Only this process writes, so a worker's death leaves nothing behind.
    for result, content in parallel_map(work, planned, jobs, chunk=1, in_threads=model.device == "cuda"):
        try:
            if content:
                write_atomically(result.output, content)
        except TuneitError as error:
            result = Transfer(result.input, result.output, target=target, error=str(error))
        yield result


def _attempt(job: Job, target: str, settings: Settings, model: Model) -> tuple[Transfer, bytes]:
    if job.done or job.error:
        return Transfer(job.input, job.output, job.done, job.error, target=target), b""
    try:
        result = rewrite(job.input, None if settings.like else target, settings=settings, model=model)
    except MidiError as error:
        return Transfer(job.input, job.output, target=target, error=str(error)), b""
    return Transfer.of(result, job.input, job.output), result.content
