import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from tuneit.batch.files import midi_files

LARGEST_FOLDER = 1000
# Run by a small process of its own, because a child's peak memory starts from its parent's.
PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def seconds_if_readable(path):
    import pretty_midi

    try:
        song = pretty_midi.PrettyMIDI(str(path))
        return (
            song.get_end_time()
            if len(song.get_beats()) > 16 and any(not part.is_drum for part in song.instruments)
            else 0
        )
    except Exception:
        return 0


@pytest.fixture(scope="session")
def lengths(request):
    """A random thousand of the songs that the baseline can read too, with their lengths in seconds."""
    if not os.environ.get("TUNEIT_SONGS"):
        pytest.skip("TUNEIT_SONGS is not set")
    paths = np.random.default_rng(7).permutation(list(map(str, midi_files(Path(os.environ["TUNEIT_SONGS"])))))
    paths = paths[: round(1.05 * LARGEST_FOLDER)].tolist()
    known = dict(request.config.cache.get("tuneit/lengths", []))
    if list(known) != paths:
        with ProcessPoolExecutor() as pool:
            known = dict(zip(paths, pool.map(seconds_if_readable, paths, chunksize=16), strict=True))
        request.config.cache.set("tuneit/lengths", list(known.items()))
    return {path: seconds for path, seconds in known.items() if seconds}


@pytest.fixture(scope="session")
def songs(lengths):
    return list(lengths)[:LARGEST_FOLDER]


@pytest.fixture(scope="session")
def three_minute_song(lengths):
    """Of the songs that last about three minutes, the one of median size."""
    near = sorted((path for path, seconds in lengths.items() if abs(seconds - 180) < 10), key=os.path.getsize)
    return near[len(near) // 2]


@pytest.fixture
def process(benchmark):
    """Times a whole process, and records its peak memory."""

    def run(*arguments, rounds=1, program=sys.executable):
        command = [sys.executable, "-S", "-c", PEAK_MEMORY, program, *map(str, arguments)]
        peak = benchmark.pedantic(subprocess.check_output, (command,), rounds=rounds, warmup_rounds=int(rounds > 1))
        benchmark.extra_info["megabytes"] = round(int(peak) / 1024)

    return run
