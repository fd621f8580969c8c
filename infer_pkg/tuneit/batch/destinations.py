"""Decides where each input's result goes."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tuneit.batch.files import PathLike, as_paths, check_output, midi_files
from tuneit.batch.stamp import is_stamped
from tuneit.errors import TuneitError, UsageError


@dataclass(frozen=True)
class Job:
    input: Path
    output: Path
    done: bool = False
    error: str | None = None

    @staticmethod
    def single(path: Path, target: str, output: Path | None) -> "Job":
        if output is None:
            return Job(path, path.parent / f"{path.stem}.{target}.mid")
        return Job(path, output / f"{path.stem}.mid" if output.is_dir() else output)


def plan_jobs(
    paths: PathLike | Iterable[PathLike], target: str, folder: Path | None, stamp: bytes, force: bool
) -> list[Job]:
    """One job an input, no two with the same output, and none that would replace an input."""
    if folder and folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder}: is a file, but several inputs need a folder")
    wanted: dict[Path, Job] = {}
    for root in as_paths(paths):
        for path in midi_files(root):
            if path == root or not _is_earlier_output(path, root, folder):
                place = folder / path.relative_to(root).parent if folder and path != root else folder
                output = place / f"{path.stem}.mid" if place else Job.single(path, target, None).output
                wanted.setdefault(path.absolute(), Job(path, output))
    inputs = {_identity(job.input) for job in wanted.values() if job.input.exists()}
    first_choices, taken = {_spelling(job.output) for job in wanted.values()}, set()
    jobs = []
    for job in wanted.values():
        output, copy = job.output, 1
        while _spelling(output) in taken or (copy > 1 and _spelling(output) in first_choices):
            copy += 1
            output = job.output.with_stem(f"{job.output.stem}-{copy}")
        taken.add(_spelling(output))
        jobs.append(_checked(job.input, output, inputs, stamp, force))
    return jobs


def _checked(path: Path, output: Path, inputs: set[tuple[int, int]], stamp: bytes, force: bool) -> Job:
    replaces_input = output.exists() and _identity(output) in inputs
    is_fresh = output.is_file() and path.exists() and output.stat().st_mtime >= path.stat().st_mtime
    if is_fresh and not force and not replaces_input and is_stamped(output, stamp):
        return Job(path, output, done=True)
    try:
        check_output(output, [output] if replaces_input else [], force)
    except TuneitError as error:
        return Job(path, output, error=str(error))
    return Job(path, output)


def _is_earlier_output(path: Path, root: Path, folder: Path | None) -> bool:
    """Outputs that lie among the inputs must not become inputs when a folder is run again."""
    in_output_folder = (
        folder and folder.resolve() in path.resolve().parents and root.resolve() in folder.resolve().parents
    )
    return bool(in_output_folder or (folder is None and "." in path.stem)) and is_stamped(path)


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _spelling(path: Path) -> str:
    """Many file systems ignore letter case."""
    return str(path.resolve()).casefold()
