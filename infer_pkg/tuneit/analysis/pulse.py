"""The beat that a band would count, which is not always the written one."""

from dataclasses import replace

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.analysis.roles import FILL
from tuneit.analysis.step_chart import step_chart
from tuneit.analysis.swing import find_subdivision
from tuneit.music.array_tools import joined, median
from tuneit.music.arrays import Indices, Ints, Mask
from tuneit.music.grid import Grid

# In beats a minute.
SLOWEST, FASTEST_WALTZ = 54, 200


def recounted(analysis: Analysis, fastest: float = np.inf) -> Analysis:
    """A slow 3/8 or 6/8 becomes a waltz, a very slow beat is doubled, and one over `fastest` is halved."""
    old, tempos = analysis.grid, 60 / np.maximum(analysis.chart.beats["seconds"], 1e-3)
    is_even = ~old.compound & (old.bar_beats % 2 == 0)

    def tempo(among: Mask) -> float:
        return float(median(tempos[among])) if among.any() else np.nan

    in_eighths = old.compound & (3 * tempo(old.compound) <= FASTEST_WALTZ)
    doubled, halved = is_even & (tempo(is_even) < SLOWEST), is_even & (tempo(is_even) > fastest)
    if not (in_eighths | doubled | halved).any():
        return analysis
    pulses = np.select([in_eighths, doubled, halved], [3, 2, old.position % 2 == 0], 1)
    pulses[0] = max(pulses[0], 1)
    return on_grid(analysis, _divided(old, pulses, in_eighths, doubled, halved))


def _divided(old: Grid, pulses: Ints, in_eighths: Mask, doubled: Mask, halved: Mask) -> Grid:
    beat = np.repeat(np.arange(len(old)), pulses)
    within = np.arange(len(beat)) - (np.cumsum(pulses) - pulses)[beat]
    times = old.times[beat] + np.diff(old.times)[beat] * within / pulses[beat]
    kinds, position, bar_beats = [own[beat] for own in (in_eighths, doubled, halved)], old.position[beat], old.bar_beats
    return Grid(
        joined(times, old.times[-1]),
        np.select(kinds, [within, position % 2 * 2 + within, position // 2], position),
        np.select(kinds, [3, 4, bar_beats[beat] // 2], bar_beats[beat]),
        (old.compound & ~in_eighths)[beat],
        old.free_time,
    )


def on_grid(analysis: Analysis, grid: Grid, roles: Indices | None = None) -> Analysis:
    """The analysis's notes and chords on that grid, with their own roles or others."""
    notes, changes = analysis.song.pitched, analysis.changes
    roles = analysis.chart.notes["role"] if roles is None else roles
    subdivision = find_subdivision(grid, notes, roles <= FILL)
    chart = step_chart(analysis.song, grid, roles, subdivision, changes, changes)
    starts = np.searchsorted(grid.bar_lines[:-2], analysis.grid.bar_lines[list(analysis.sections)] - 1e-6)
    sections = dict(zip(starts.tolist(), analysis.sections.values(), strict=True))
    bars = replace(analysis.bars, grid=grid)
    return replace(analysis, bars=bars, subdivision=subdivision, chart=chart, sections=sections)
