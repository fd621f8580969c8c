"""Finding inputs and writing outputs safely."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tuneit.errors import TuneitError

MIDI_SUFFIXES = frozenset({".mid", ".midi", ".kar", ".rmi", ".smf"})

PathLike = str | os.PathLike[str]


def as_paths(paths: PathLike | Iterable[PathLike]) -> Iterator[Path]:
    return map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths)


def all_midi_files(paths: PathLike | Iterable[PathLike]) -> Iterator[Path]:
    return (file for path in as_paths(paths) for file in midi_files(path))


def midi_files(path: Path) -> Iterator[Path]:
    """The path itself or, for a folder, every MIDI file below it, in a stable order."""
    if not path.is_dir():
        yield path
        return
    unreadable: list[OSError] = []
    for folder, subfolders, names in os.walk(path, onerror=unreadable.append):
        subfolders.sort()
        for name in sorted(names):
            # macOS leaves a "._" twin beside each file on foreign disks.
            if Path(name).suffix.lower() in MIDI_SUFFIXES and not name.startswith("._"):
                yield Path(folder, name)
    # Reading these fails in turn, which reports them like any other bad input.
    yield from (Path(error.filename) for error in unreadable)


def check_output(path: Path, inputs: Iterable[Path], force: bool) -> None:
    """Refuse to replace an input, or any other file without `force`."""
    if not path.exists():
        return
    if any(source.exists() and path.samefile(source) for source in inputs):
        raise TuneitError(f"{path}: is an input, and inputs are never overwritten")
    if path.is_dir():
        raise TuneitError(f"{path}: is a folder")
    if not path.is_file():
        raise TuneitError(f"{path}: is not a regular file")
    if not force:
        raise TuneitError(f"{path}: already exists (--force replaces it)")


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A temporary path that replaces `path` only if the block ends well."""
    partial = path.with_name(f".{secrets.token_hex(6)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise TuneitError(f"{path}: cannot write: {error.strerror or error}") from error


def write_atomically(path: Path, content: bytes) -> None:
    with atomic_path(path) as partial:
        partial.write_bytes(content)
