import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from tuneit.batch.files import midi_files
from tuneit.batch.sources import read_midi
from tuneit.midi.write import midi_bytes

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


@pytest.fixture(params=[3, 30])
def song(request, three_minute_song, tmp_path):
    """That song, and the same ten times over, named by its minutes."""
    one, turns, path = read_midi(three_minute_song), request.param // 3, tmp_path / f"{request.param} minutes.mid"
    length, notes = 12 * np.ceil(one.length / 12), np.tile(one.notes, turns)
    for edge in ("start", "end", "held"):
        notes[edge] += np.repeat(np.arange(turns) * length, len(one.notes))
    path.write_bytes(midi_bytes(replace(one, notes=notes, length=length * turns)))
    return path


@pytest.fixture
def process(benchmark):
    """Times a whole process, and records its peak memory."""

    def run(*arguments, rounds=1, program=sys.executable):
        command = [program, *map(str, arguments)]
        measuring = partial(subprocess.check_output, [sys.executable, "-S", "-c", PEAK_MEMORY, *command])
        if rounds == 1:
            peak = benchmark.pedantic(measuring)
        else:
            # The warm-up measures the memory, so that a short process is timed without the one around it.
            peak = measuring()
            benchmark.pedantic(subprocess.check_output, (command,), rounds=rounds)
        benchmark.extra_info["megabytes"] = round(int(peak) / 1024)

    return run
