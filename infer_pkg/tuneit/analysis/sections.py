"""Divides a song into sections, and names repeats alike."""

from itertools import pairwise
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from tuneit.analysis.roles import BASS, CHORDS, MELODY
from tuneit.analysis.step_chart import StepChart
from tuneit.music.array_tools import joined
from tuneit.music.arrays import Features, Floats, Ints
from tuneit.music.chords import CHORD_TONES
from tuneit.music.grid import Grid
from tuneit.music.piano_roll import STEPS_PER_BEAT

FARTHEST_REPEAT, NEARBY = 160, 16  # in bars
# What a section of each length costs, in bars of perfect repeat.
LENGTH_COSTS = {8: 0.0, 4: 1.1, 12: 0.6, 16: 0.6, 6: 1.0, 10: 1.0, 2: 1.4, 1: 1.4, 7: 1.4, 9: 1.2, 3: 1.7}
SHORTEST_REPEAT, CLOSE_WEIGHT, CUT_ALIKE, COST_WEIGHT, SECTION_COST = 4, 0.4, 0.4, 2.0, 0.5
ALIKE, SAME_CHORDS = 0.7, 0.85
SLOTS = 4  # a bar


class Section(NamedTuple):
    looks: Features
    chords: Features
    lead: int


def find_sections(grid: Grid, chart: StepChart, first: int, stop: int) -> dict[int, str]:
    """Names by the bar at which each section starts, between the bars `first` and `stop`."""
    looks = _looks(grid, chart)[first:stop]
    starts = _boundaries(looks, _novelty(grid, chart)[first:stop])
    leads, chords = _leads(grid, chart)[first:stop], _unit(looks[:, : SLOTS * 12])
    models: list[Section] = []
    names = {}
    for start, end in pairwise([*starts, len(looks)]):
        own = Section(looks[start:end], chords[start:end], int(np.bincount(leads[start:end]).argmax()))
        likeness = [_likeness(own, model) for model in models[-len(ascii_uppercase) :]]
        if max(likeness, default=0) >= ALIKE:
            number = len(models) - len(likeness) + int(np.argmax(likeness))
        else:
            number = len(models)
            models.append(own)
        names[first + start] = ascii_uppercase[number % 26] + str(number // 26 or "")
    return names


def _looks(grid: Grid, chart: StepChart) -> Features:
    """A unit vector for each bar, of its chords and its tune by the quarter of a bar."""
    bar = grid.bar
    cell = SLOTS * bar + np.minimum(SLOTS * grid.position // grid.bar_beats, SLOTS - 1)
    size = (bar[-1] + 1) * SLOTS * 12
    tones = CHORD_TONES[chart.harmony["chord"]] + np.eye(12)[chart.harmony["chord"] % 12] - 0.35
    chords = np.bincount((12 * cell[:, None] + np.arange(12)).ravel(), tones.ravel(), size)
    melody = chart.notes.compress(chart.notes["role"] == MELODY)
    tune = np.bincount(12 * cell[melody["step"] // STEPS_PER_BEAT] + melody["pitch"] % 12, None, size) > 0
    return _unit(np.hstack([_unit(values.reshape(-1, SLOTS * 12).astype(np.float32)) for values in (chords, tune)]))


def _unit(rows: Features) -> Features:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)


def _novelty(grid: Grid, chart: StepChart) -> Floats:
    """How much the two bars from each bar line differ from the two before, in what plays."""
    cells = 4 * grid.bar[chart.notes["step"] // STEPS_PER_BEAT] + chart.notes["role"]
    counts = np.log1p(np.bincount(cells, None, 4 * (grid.bar[-1] + 1)).reshape(-1, 4))
    padded = np.pad(counts, ((2, 1), (0, 0)), "edge")
    change = padded[2:-1] + padded[3:] - padded[:-3] - padded[1:-2]
    return np.minimum(np.abs(change[:, [MELODY, CHORDS, BASS]]).sum(axis=1) / 5, 0.8)


def _boundaries(looks: Features, novelty: Floats) -> list[int]:
    """The division whose sections are best repeated, preferring usual lengths and a change at each start."""
    bars = len(looks)
    lags = np.arange(1, min(bars, FARTHEST_REPEAT + 1))
    alike = np.zeros((bars + 1, 2, len(lags)), np.float32)
    for first in range(0, bars, FARTHEST_REPEAT):
        rows = np.arange(first, min(first + FARTHEST_REPEAT, bars))
        low = max(first - FARTHEST_REPEAT, 0)
        products = np.pad(looks[rows] @ looks[low : first + 2 * FARTHEST_REPEAT].T, ((0, 0), (FARTHEST_REPEAT,) * 2))
        diagonal = np.arange(len(rows)) * products.shape[1] + rows - low + FARTHEST_REPEAT
        alike[rows + 1] = products.take(diagonal[:, None, None] + np.stack([lags, -lags]))
    sums = np.cumsum(alike, axis=0)
    worth = {}
    for length, cost in LENGTH_COSTS.items():
        repeats = (sums[length:] - sums[:-length])[..., max(length, SHORTEST_REPEAT) - 1 :]
        # When a whole chorus comes again every cut repeats, so repeats close by must tell them apart.
        far, close = (
            own.max(axis=(1, 2), initial=0) / length for own in (repeats, repeats[..., : NEARBY - length + 1])
        )
        worth[length] = (
            length * (far**2 + CLOSE_WEIGHT * close**2) + novelty[: len(far)] - COST_WEIGHT * cost - SECTION_COST
        )
    # Sections that come again should be cut the same way each time, so a second pass rewards that.
    starts = _best_cuts(worth, bars)
    bonus = {length: np.zeros(len(own)) for length, own in worth.items()}
    is_copy = np.zeros(bars, bool)
    for start, end in pairwise([*starts, bars]):
        again = lags[
            (sums[end, 0] - sums[start, 0] >= ALIKE * (end - start)) & (lags >= end - start) & (end + lags <= bars)
        ]
        if len(again) and end - start >= SHORTEST_REPEAT and is_copy[start:end].mean() < 0.25:
            is_copy[again[:, None] + np.arange(start, end)] = True
            bonus[end - start][start + joined(0, again)] = CUT_ALIKE * (end - start)
    return _best_cuts({length: own + bonus[length] for length, own in worth.items()}, bars)


def _best_cuts(worth: dict[int, Floats], bars: int) -> list[int]:
    """`worth` scores a section of each length at each bar."""
    by_length = sorted((length, own.tolist()) for length, own in worth.items())
    totals, lengths = [0.0], [0]
    for end in range(1, bars + 1):
        total, length = -np.inf, 0
        for n, own in by_length:
            if n <= end and (tried := totals[end - n] + own[end - n]) >= total:
                total, length = tried, n
        totals.append(total)
        lengths.append(length)
    starts = [bars]
    while starts[-1]:
        starts.append(starts[-1] - lengths[starts[-1]])
    return starts[:0:-1]


def _leads(grid: Grid, chart: StepChart) -> Ints:
    """One more than the program that has each bar's tune, or 0."""
    melody, leads = chart.notes.compress(chart.notes["role"] == MELODY), np.zeros(grid.bar[-1] + 1, int)
    leads[grid.bar[melody["step"] // STEPS_PER_BEAT]] = melody["program"] + 1
    return leads


def _likeness(section: Section, model: Section) -> float:
    """Endings often differ, so the last quarter does not count. A solo is its section if it has the same chords."""
    shortest, longest = sorted((len(section.looks), len(model.looks)))
    if longest > 2 * shortest:
        return 0.0
    bars = max(3 * shortest // 4, 1)
    both = float(np.vdot(section.looks[:bars], model.looks[:bars])) / bars
    if section.lead == model.lead:
        return both
    return max(both, float(np.vdot(section.chords[:bars], model.chords[:bars])) / bars - SAME_CHORDS + ALIKE)
