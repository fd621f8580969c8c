"""Decides where each input's result goes."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count, takewhile
from pathlib import Path
from typing import NamedTuple

from tuneit.batch.files import (
    MIDI_SUFFIXES,
    PathLike,
    as_paths,
    check_output,
    exists,
    is_folder,
    midi_files,
    output_path,
)
from tuneit.batch.sources import read_midi
from tuneit.batch.stamp import check_not_stale, is_stamped
from tuneit.errors import MidiError, TuneitError, UsageError
from tuneit.music.song import Song
from tuneit.music.text import folded


class Job(NamedTuple):
    input: Path
    output: Path
    done: bool = False
    error: str | None = None

    @staticmethod
    def single(path: Path, target: str, output: PathLike | None) -> "Job":
        if not output:
            return Job(path, path.parent / f"{path.stem}.{target}.mid")
        return Job(path, output_path(output, f"{path.stem}.mid"))


def plan_jobs(
    paths: PathLike | Iterable[PathLike],
    target: str,
    folder: Path | None,
    stamp_of: Callable[[Song], bytes],
    force: bool,
    example: Path | None = None,
) -> list[Job]:
    """One job an input, no two with the same output, and none that would replace an input."""
    if folder and exists(folder) and not is_folder(folder):
        raise UsageError(f"{folder}: is a file, but several inputs need a folder")
    wanted = _first_choices(paths, target, folder)
    inputs = {_identity(path) for path in (example, *(job.input for job in wanted)) if path and exists(path)}
    first_choices = {_spelling(job.output) for job in wanted}
    taken: set[str] = set()

    def free_names(job: Job) -> Iterator[Path]:
        numbered = (job.output.with_stem(f"{job.output.stem}-{copy}") for copy in count(2))
        names = chain([job.output], (name for name in numbered if _spelling(name) not in first_choices))
        return (name for name in names if _spelling(name) not in taken)

    # Finished songs keep their outputs, whichever namesakes have joined them since.
    jobs: dict[Path, Job] = {}
    for job in [] if force else wanted:
        earlier = [name for name in takewhile(exists, free_names(job)) if _identity(name) not in inputs]
        if output := _made_from(job.input, earlier, stamp_of):
            jobs[job.input] = Job(job.input, output, done=True)
            taken.add(_spelling(output))
    for job in wanted:
        if job.input not in jobs:
            jobs[job.input] = _checked(job.input, next(free_names(job)), inputs, force)
            taken.add(_spelling(jobs[job.input].output))
    return [jobs[job.input] for job in wanted]


def _first_choices(paths: PathLike | Iterable[PathLike], target: str, folder: Path | None) -> list[Job]:
    wanted: dict[Path, Job] = {}
    for root in as_paths(paths):
        for path in midi_files(root):
            if path == root or not _is_earlier_output(path, root, folder):
                place = folder / path.relative_to(root).parent if folder and path != root else folder
                output = place / f"{path.stem}.mid" if place else Job.single(path, target, None).output
                wanted.setdefault(path.absolute(), Job(path, output))
    return list(wanted.values())


def _made_from(path: Path, outputs: list[Path], stamp_of: Callable[[Song], bytes]) -> Path | None:
    try:
        stamp = stamp_of(read_midi(path)) if outputs else b""
    except MidiError:
        return None
    return next((output for output in outputs if is_stamped(output, stamp)), None)


def _checked(path: Path, output: Path, inputs: set[tuple[int, int]], force: bool) -> Job:
    replaces_input = exists(output) and _identity(output) in inputs
    try:
        if not replaces_input:
            check_not_stale(output, force)
        check_output(output, [output] if replaces_input else [], force)
    except TuneitError as error:
        return Job(path, output, error=str(error))
    return Job(path, output)


def _is_earlier_output(path: Path, root: Path, folder: Path | None) -> bool:
    """Outputs that lie among the inputs must not become inputs when a folder is run again."""
    in_output_folder = (
        folder and folder.resolve() in path.resolve().parents and root.resolve() in folder.resolve().parents
    )
    song, dot, _ = path.stem.rpartition(".")
    is_beside_input = dot and (folder is None or any(exists(path.with_name(song + own)) for own in MIDI_SUFFIXES))
    return bool(in_output_folder or is_beside_input) and is_stamped(path)


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _spelling(path: Path) -> str:
    """Many file systems ignore letter case."""
    return folded(os.path.realpath(path))
