"""Measures of how a song's sections differ and are joined, alike for real songs and transfers."""

from itertools import pairwise

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.music.arrays import Floats, Indices
from tuneit.music.general_midi import SNARES, TOMS

SHORTEST_SECTION, FEWEST_SECTIONS = 4, 3  # in bars; in a song
RARE, FILL_HITS = 0.25, 2


def form_measures(analysis: Analysis) -> dict[str, float]:
    """The spreads are standard deviations, over the sections, of the logs of mean velocity and of notes a beat."""
    grid, notes = analysis.grid, analysis.song.notes
    notes = notes[~notes["muted"] & ~notes["unpitched"] & (notes["start"] >= grid.times[0] - 0.1)]
    steps = np.minimum(np.rint(4 * grid.in_beats(notes["start"])).astype(int), 4 * len(grid) - 1)
    bar = grid.bar[steps // 4]
    edges = [*analysis.sections, grid.bar[(analysis.chart.notes["step"].max() // 4)] + 1]
    spans = [(a, b) for a, b in pairwise(edges) if b - a >= SHORTEST_SECTION and np.any((bar >= a) & (bar < b))]
    if len(spans) < FEWEST_SECTIONS:
        return {}
    within = [(bar >= first) & (bar < stop) for first, stop in spans]
    beats = [np.sum((grid.bar >= first) & (grid.bar < stop)) for first, stop in spans]
    measures = {
        "loudness_spread": float(np.log([notes["velocity"][own].mean() for own in within]).std()),
        "density_spread": float(np.log(np.sum(within, axis=1) / beats).std()),
    }
    if notes["drum"].sum() > len(grid) / 2:
        is_hit = notes["drum"] & np.isin(notes["pitch"], SNARES + TOMS)
        place = (4 * grid.position[steps // 4] + steps % 4) / (4 * grid.bar_beats[steps // 4])
        is_tom = np.isin(notes["pitch"], TOMS)
        fills = [_ends_in_fill(bar[is_hit], (place + is_tom)[is_hit], *span) for span in spans[:-1]]
        measures["fills"] = float(np.mean(fills))
    return measures


def _ends_in_fill(bar: Indices, hit: Floats, first: int, stop: int) -> bool:
    """Whether the last half bar has hits that the section's other bars seldom have.

    A `hit` is its place in its bar, from 0 to 1, plus 1 on a tom.
    """
    before = (bar >= first) & (bar < stop - 1)
    last = np.unique(hit[(bar == stop - 1) & (hit % 1 >= 0.5)])
    return sum(len(np.unique(bar[before & (hit == own)])) <= RARE * (stop - 1 - first) for own in last) >= FILL_HITS
