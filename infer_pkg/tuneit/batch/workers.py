"""Spreads work over processes, in order and in constant memory."""

import gc
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, TypeVar

from tuneit.errors import TuneitError, whole_number

if TYPE_CHECKING:
    from concurrent.futures import Executor

Item = TypeVar("Item")
Result = TypeVar("Result")

# A fork starts in milliseconds, where a fresh interpreter must import numpy again. Only Linux forks safely.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
FEWEST_FOR_WORKERS = 4 if START_METHOD == "fork" else 32
MOST_ON_WINDOWS = 61  # the most that one process can wait for there


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def parallel_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    jobs: int | None = None,
    chunk: int = 2,
    in_threads: bool = False,
) -> Iterator[Result]:
    """`map` over `jobs` processes (by default one a core), or in this process if there are only a few items.

    `in_threads` is for work on a GPU, which processes cannot share.
    """
    items = iter(items)
    jobs = usable_cores() if jobs is None else whole_number("jobs", jobs, least=0) or usable_cores()
    jobs = min(jobs, MOST_ON_WINDOWS) if sys.platform == "win32" else jobs
    head = list(islice(items, max(FEWEST_FOR_WORKERS, jobs * chunk)))
    items = chain(head, items)
    if jobs == 1 or len(head) < FEWEST_FOR_WORKERS:
        yield from map(function, items)
        return
    from concurrent import futures  # here, because one song should not wait for it

    jobs = min(jobs, -(-len(head) // chunk))
    pool = futures.ThreadPoolExecutor(jobs) if in_threads else _processes(jobs)
    pending: deque[futures.Future[list[Result]]] = deque()
    try:
        while batch := list(islice(items, chunk)):
            pending.append(pool.submit(_apply, function, batch))
            while pending and (pending[0].done() or len(pending) > 8 * jobs):
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except futures.BrokenExecutor as error:
        raise TuneitError(
            "a worker process was killed, perhaps for lack of memory; the work so far is whole"
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _processes(jobs: int) -> "Executor":
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    # A fork lacks our threads, so it would hang on collecting an ONNX Runtime session that we have dropped.
    gc.collect()
    return ProcessPoolExecutor(jobs, multiprocessing.get_context(START_METHOD), _start_worker)


def _apply(function: Callable[[Item], Result], batch: list[Item]) -> list[Result]:
    return [function(item) for item in batch]


def _start_worker() -> None:
    # Ctrl-C reaches every process in the terminal, and the parent alone answers it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _use_one_blas_thread()


def _use_one_blas_thread() -> None:
    """Every core has a worker, so more threads would only fight them for it."""
    import numpy  # noqa: F401  # a spawned worker has yet to load BLAS
    from threadpoolctl import threadpool_limits

    threadpool_limits(1, "blas")


def _exit_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
