"""Opens each network once a process."""

import os
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

from tuneit.runtime.devices import Session
from tuneit.runtime.manifest import read_checked


def open_session(path: Path, checksum: str, device: str, threads: int) -> Session:
    return _opener(os.getpid())(path, checksum, device, threads)


@cache
def _opener(_process: int) -> Callable[[Path, str, str, int], Session]:
    """A forked process has none of its parent's threads, so it must neither use nor close its parent's sessions."""
    return lru_cache(maxsize=32)(_open)


def _open(path: Path, checksum: str, device: str, threads: int) -> Session:
    if device != "cuda":
        return Session(read_checked(path, checksum), device, threads, str(path))
    from tuneit.runtime.batching import BatchingSession

    return BatchingSession(read_checked(path, checksum), device, threads, str(path))
