"""Long stretches in another metre or at a very different tempo, which need a style of their own."""

import numpy as np

from tuneit.analysis.step_chart import StepChart
from tuneit.music.array_tools import distinct
from tuneit.music.arrays import Mask

SHORTEST = 48  # in beats
TEMPO_CONTRAST = 0.4  # in log tempo


def find_movements(chart: StepChart) -> list[Mask]:
    """For each movement, which beats it has. One that comes back later is the same movement."""
    seconds, bar = chart.beats["seconds"], chart.bar
    beats = np.bincount(bar)
    pace = np.bincount(bar, np.log(np.maximum(seconds, 1e-3) * chart.tempo / 60)) / beats
    in_three = np.bincount(bar, chart.beats["bar_beats"] % 3 == 0) > 0
    kinds = 2 * (np.sign(pace) * (np.abs(pace) > TEMPO_CONTRAST)).astype(int) + in_three
    run = np.cumsum(np.diff(kinds, prepend=kinds[0]) != 0)
    is_long = np.bincount(run, beats)[run] >= SHORTEST
    # A short stretch, such as a ritardando, belongs to the long one before it, or else to the first.
    owner = np.maximum.accumulate(np.where(is_long, np.arange(len(beats)), is_long.argmax()))
    return [kinds[owner][bar] == kind for kind in distinct(kinds[owner])]
