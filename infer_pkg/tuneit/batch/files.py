"""Finding inputs and writing outputs safely."""

import io
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tuneit.errors import TuneitError, UsageError

MIDI_SUFFIXES = frozenset({".mid", ".midi", ".kar", ".rmi", ".smf"})

PathLike = str | os.PathLike[str]


def as_paths(paths: PathLike | Iterable[PathLike]) -> Iterator[Path]:
    is_several = isinstance(paths, Iterable) and not isinstance(paths, str | bytes | io.IOBase)
    return map(as_path, paths if is_several else [paths])  # type: ignore[arg-type]


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise UsageError(f"expected a path, not {path!r:.40}")
    return Path(path)


def output_path(wish: PathLike, name_in_folder: str | None = None) -> Path:
    """The file that the user means. A final slash names a folder, even one that does not exist yet."""
    path = as_path(wish)
    if not (str(wish).endswith(("/", os.sep)) or is_folder(path)):
        return path
    if name_in_folder is None:
        raise TuneitError(f"{wish}: is a folder")
    return path / name_in_folder


# pathlib's own tests raise for a name that is too long, which would end a whole batch.
is_folder, exists = os.path.isdir, os.path.exists


def all_midi_files(paths: PathLike | Iterable[PathLike]) -> Iterator[Path]:
    return (file for path in as_paths(paths) for file in midi_files(path))


def midi_files(path: Path) -> Iterator[Path]:
    """The path itself or, for a folder, every MIDI file below it, in a stable order."""
    if not is_folder(path):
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
    if not exists(path):
        return
    if any(exists(source) and path.samefile(source) for source in inputs):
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
