"""Runs a network along a song of any length, in overlapping windows whose edges are thrown away."""

from collections.abc import Callable

import numpy as np

from tuneit.music.array_tools import joined
from tuneit.music.arrays import OnnxValue
from tuneit.music.piano_roll import STEPS_PER_BEAT


def run_in_windows(
    network: Callable[..., OnnxValue], inputs: list[OnnxValue], beats: int, window: int, margin: int, batch: int
) -> OnnxValue:
    """Each input runs along `beats` on its first axis. The network gives (windows, channels, steps, pitches)."""
    window = min(window, beats)
    starts = joined(np.arange(0, beats - window, max(window - 2 * margin, 1)), beats - window).tolist()
    edges = [0, *(start + margin for start in starts[1:]), beats]
    pieces = []
    for first in range(0, len(starts), batch):
        chosen = starts[first : first + batch]
        stacked = []
        for values in inputs:
            rate = len(values) // beats
            stacked.append(
                np.stack([values[start * rate : (start + window) * rate] for start in chosen], dtype=np.float32)
            )
        for number, result in enumerate(network(*stacked), first):
            begin, end = ((edge - starts[number]) * STEPS_PER_BEAT for edge in edges[number : number + 2])
            pieces.append(result[:, begin:end])
    return np.concatenate(pieces, axis=1)
