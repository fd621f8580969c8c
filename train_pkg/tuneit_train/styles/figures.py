"""Finds the accompaniment figures that songs of a genre keep coming back to."""

from collections.abc import Iterable

import numpy as np

from tuneit.analysis.roles import CHORDS
from tuneit.analysis.step_chart import StepChart
from tuneit.arranger.sketch import (
    BASS_HEIGHT,
    BASS_LENGTH,
    CHORD_LENGTH,
    CHORD_LOW,
    CHORD_SIZE,
    PUSHED,
    parts_of,
    sketch_of,
)
from tuneit.arranger.voicing import IS_TENSE
from tuneit.errors import TuneitError
from tuneit.music.arrays import (
    Floats,
    Indices,
    Mask,
    Sketch,
)
from tuneit.music.piano_roll import LOWEST_PITCH, PITCHES, STEPS_PER_BEAT, roll_row
from tuneit.styles.style import FIGURE_BARS, LEVELS, Style

STEADY = 0.6
HIGHEST_BASS = 55 - LOWEST_PITCH
LONGEST_HOLE = 4  # steps with neither bass nor chords
MOST_VOICES = 7
USUAL_TENSION, MOST_TENSION = 0.12, 2.0


def find_styles(charts: Iterable[StepChart], genre: str, limit: int) -> list[Style]:
    """One style a song, from the first songs that have a steady one."""
    steady: list[Style] = []
    loose: list[Style] = []
    for chart in charts:
        if found := _style_of(chart):
            style, steadiness = found
            (steady if steadiness >= STEADY else loose).append(style)
        if len(steady) == limit:
            break
    if not steady and not loose:
        raise TuneitError(f"no {genre} training song has two bars of bass and chords to learn a figure from")
    return steady or loose[:limit]


def _style_of(chart: StepChart) -> tuple[Style, float] | None:
    bar_beats = 3 if np.mean(chart.beats["bar_beats"] == 3) > 0.5 else 4
    beats, sketch = FIGURE_BARS * bar_beats, sketch_of(chart)
    sketch[:, PUSHED] = 0
    starts = _whole_figures(chart, beats, (3,) if bar_beats == 3 else (2, 4))
    figures = sketch[starts[:, None] * STEPS_PER_BEAT + np.arange(beats * STEPS_PER_BEAT)]
    usable = is_playable(figures)
    if not usable.any():
        return None
    steadiness = _steadiness(figures, starts, beats)[usable]
    figures = figures[usable]
    # The steadiest figure of the song's thinnest, middle and fullest third.
    candidates = np.flatnonzero(steadiness >= min(STEADY, steadiness.max()))
    by_fullness = candidates[np.argsort(fullness(figures[candidates]), kind="stable")]
    thirds = np.array_split(np.repeat(by_fullness, LEVELS), LEVELS)
    chosen = [third[steadiness[third].argmax()] for third in thirds]
    pedal = chart.notes["pedal"][chart.notes["role"] == CHORDS].mean() > 0.4
    return Style(figures[chosen], round(chart.tempo, 1), bool(pedal), tension=_tension(chart)), float(
        steadiness[chosen].mean()
    )


def _tension(chart: StepChart) -> float:
    """From the share of seconds and sevenths among the chord notes that are struck together."""
    chords = parts_of(chart)[1]
    struck = np.zeros((chart.steps, PITCHES), np.float32)
    struck[chords["step"], roll_row(chords["pitch"])] = 1
    pairs = np.triu(struck.T @ struck, 1)
    share = (pairs[IS_TENSE].sum() + USUAL_TENSION) / (pairs.sum() + 1)
    return round(float(np.clip(2 * np.log(share / USUAL_TENSION), -MOST_TENSION, MOST_TENSION)), 1)


def _whole_figures(chart: StepChart, beats: int, bar_lengths: tuple[int, ...]) -> Sketch:
    """The downbeats that start two bars in one plain metre."""
    starts = np.flatnonzero(chart.beats["position"][: max(len(chart.beats) - beats + 1, 0)] == 0)
    spans = chart.beats[starts[:, None] + np.arange(beats)]
    regular = (spans["position"] == np.arange(beats) % spans["bar_beats"]) & np.isin(spans["bar_beats"], bar_lengths)
    return starts[regular.all(axis=1) & (spans["ternary"].mean(axis=1) <= 0.25)]


def is_playable(figures: Sketch) -> Mask:
    """Both parts play in both bars, the bass on the downbeats, without holes, thick piles or chords in the bass."""
    steps = figures.shape[1]
    bars = figures.reshape(len(figures), FIGURE_BARS, steps // FIGURE_BARS, figures.shape[2])
    reach = np.arange(steps) + np.maximum(figures[..., BASS_LENGTH], figures[..., CHORD_LENGTH])
    struck = (figures[..., BASS_LENGTH] > 0) | (figures[..., CHORD_SIZE] > 0)
    hole = np.arange(steps) + 1 - np.maximum.accumulate(reach * struck, axis=1)
    voices = (figures[..., CHORD_SIZE] * np.minimum(figures[..., CHORD_LENGTH], steps // 2)).sum(axis=1) / steps
    low_chords = (figures[..., CHORD_SIZE] > 1) & (figures[..., CHORD_LOW] < 40 - LOWEST_PITCH)
    return (
        (bars[:, :, 0, BASS_LENGTH] > 0).all(axis=1)
        & (bars[..., CHORD_SIZE].sum(axis=2) >= 2).all(axis=1)
        & (figures[..., BASS_HEIGHT].max(axis=1, initial=0) <= HIGHEST_BASS + 6)
        & (figures[:, 0, BASS_HEIGHT] <= HIGHEST_BASS)
        & (hole.max(axis=1, initial=0) <= LONGEST_HOLE)
        & (voices <= MOST_VOICES)
        & ~low_chords.any(axis=1)
    )


def _steadiness(figures: Sketch, starts: Indices, beats: int) -> Floats:
    """How much a figure's rhythm is like that of the bars around it, and how much its own two bars agree."""
    rhythm = np.stack([figures[..., BASS_LENGTH] > 0, np.sqrt(figures[..., CHORD_SIZE])], axis=2).astype(np.float32)
    whole, halves = _unit(rhythm.reshape(len(figures), -1)), _unit(rhythm.reshape(len(figures), FIGURE_BARS, -1))
    total, count = np.sum(halves[:, 0] * halves[:, 1], axis=1), np.ones(len(figures))
    for offset in (-2 * beats, -beats, beats, 2 * beats):
        other = np.minimum(np.searchsorted(starts, starts + offset), len(starts) - 1)
        exists = starts[other] == starts + offset
        total, count = total + exists * np.sum(whole * whole[other], axis=1), count + exists
    return total / count


def fullness(figures: Sketch) -> Floats:
    return (figures[..., CHORD_SIZE] * np.sqrt(figures[..., CHORD_LENGTH]) + (figures[..., BASS_LENGTH] > 0)).sum(
        axis=1
    )


def _unit(vectors: Floats) -> Floats:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6)
