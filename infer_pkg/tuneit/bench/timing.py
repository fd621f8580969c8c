"""Repeated runs of a piece of work."""

import time
from collections.abc import Callable

import numpy as np

from tuneit.music.arrays import Floats


def timed_runs(work: Callable[[], object], seconds: float) -> Floats:
    """In milliseconds: one run to warm up, then as many as fit, and at least one."""
    work()
    moments = [time.perf_counter()]
    while len(moments) < 2 or moments[-1] - moments[0] < seconds:
        work()
        moments.append(time.perf_counter())
    return 1000 * np.diff(moments)
