"""The chord under each beat."""

import numpy as np

from tuneit.analysis.roles import BASS, FILL
from tuneit.music.arrays import (
    Chroma,
    Harmony,
    Indices,
    Ints,
    Mask,
    Notes,
    Scores,
    Times,
)
from tuneit.music.chords import CHORD_ROOT, CHORD_TONES, RARITY, SCALES
from tuneit.music.grid import Grid
from tuneit.music.viterbi import viterbi

KEY_BEATS = 33

HARMONY = np.dtype(
    [
        ("chord", "i2"),
        ("bass", "i1"),  # pitch class
        ("scale", "i1"),  # the row of SCALES that fits the passage
        ("change", "?"),  # a chord starts here
        ("chroma", "f2", 12),  # how much each pitch class sounds in this beat
    ]
)


def find_harmony(grid: Grid, notes: Notes, roles: Indices) -> Harmony:
    start, end, held = (grid.in_beats(notes[edge]) for edge in ("start", "end", "held"))
    classes, beats, is_bass, is_lead = notes["pitch"] % 12, len(grid), roles == BASS, roles <= FILL
    # A short note names its chord as clearly as a longer one, and the pedal prolongs it.
    heard = np.maximum((end + np.minimum(held, end + 2)) / 2, np.minimum(start + 0.25, np.floor(start + 0.1) + 1))
    lead, support, low = (
        _time_per_beat(start[part], heard[part], classes[part], beats) for part in (is_lead, ~is_lead, is_bass)
    )
    evidence = support + 0.7 * lead
    scale = _scales(evidence)
    bare = support.sum(axis=1) < 0.05
    chords = _best_chords(evidence, low, scale, bare, grid)

    harmony = np.zeros(beats, HARMONY)
    harmony["chord"], harmony["scale"] = chords, scale
    harmony["chroma"] = _time_per_beat(start, np.maximum(end, start + 0.25), classes, beats)
    harmony["change"] = np.diff(chords, prepend=-1) != 0
    harmony["bass"] = _bass_notes(low, chords, harmony["change"] | (grid.position == 0))
    harmony["change"] |= np.diff(harmony["bass"], prepend=-1) != 0
    return harmony


def _time_per_beat(start: Times, end: Times, classes: Indices, beats: int) -> Chroma:
    """(beats, 12): for how many beats each pitch class sounds in each beat."""
    changes = np.zeros((beats + 2) * 12)
    for time, sign in ((start, 1), (np.minimum(end, beats), -1)):
        cell, part = time.astype(int) * 12 + classes, time % 1
        changes += sign * (np.bincount(cell, 1 - part, len(changes)) + np.bincount(cell + 12, part, len(changes)))
    return np.maximum(np.cumsum(changes.reshape(-1, 12), axis=0)[:beats].round(6), 0)


def _scales(evidence: Chroma) -> Indices:
    fit = np.sqrt(evidence) @ SCALES.T
    total = np.cumsum(np.pad(fit, ((KEY_BEATS // 2 + 1, KEY_BEATS // 2), (0, 0))), axis=0)
    return (total[KEY_BEATS:] - total[:-KEY_BEATS] + 4 * fit.mean(axis=0)).argmax(axis=1)


def _best_chords(evidence: Chroma, low: Chroma, scale: Indices, bare: Mask, grid: Grid) -> Indices:
    """The sequence that fits best, where a change costs least on a strong beat."""
    level = evidence**0.7
    level /= np.linalg.norm(level, axis=1, keepdims=True) + 0.05
    fit = level @ (CHORD_TONES / np.sqrt(CHORD_TONES.sum(axis=1, keepdims=True))).T
    half_bar = (grid.position * 2 == grid.bar_beats) & (grid.bar_beats > 2)
    bass_weight = np.where((grid.position == 0) | half_bar, 0.2, 0.08)[:, None]
    fit += (bass_weight * low / (low.sum(axis=1, keepdims=True) + 0.1))[:, CHORD_ROOT]
    foreign = ((~SCALES).astype(int) @ CHORD_TONES.T)[scale]
    fit -= 0.03 * foreign + RARITY
    if bare.any():
        fit[bare] += _likely_under_bare_tune(evidence, foreign)[bare]
    fit[evidence.sum(axis=1) == 0] = 0
    cost = np.select([grid.position == 0, half_bar], [0.04, 0.12], 0.2) * np.where(bare, 2.5, 1)
    return viterbi(fit, cost[1:].tolist())


def _likely_under_bare_tune(evidence: Chroma, foreign: Ints) -> Scores:
    """A tune alone says little, so its key decides: the tonic, on which it ends, then dominant and subdominant."""
    last = np.flatnonzero(evidence.any(axis=1))[-1]
    tonic, total = evidence[last].argmax(), evidence.sum(axis=0)
    shape = 12 * int(total[(tonic + 3) % 12] > total[(tonic + 4) % 12])
    dominant = (tonic + 7) % 12
    bonus = -0.12 * foreign - RARITY
    bonus[:, dominant] = np.maximum(bonus[:, dominant], 0)  # major even in a minor key
    bonus[:, [shape + tonic, dominant, shape + (tonic + 5) % 12]] += 0.07, 0.04, 0.02
    bonus[last, shape + tonic] += 0.3
    return bonus


def _bass_notes(low: Chroma, chords: Indices, starts: Mask) -> Indices:
    """The chord tone that the input's bass starts each stretch with, or else the root."""
    first = np.flatnonzero(starts)
    weight = (low[first] + 0.3 * np.add.reduceat(low, first)) * CHORD_TONES[chords[first]]
    roots = np.arange(len(first)), CHORD_ROOT[chords[first]]
    weight[roots] = 1.5 * weight[roots] + 0.1
    return weight.argmax(axis=1)[np.cumsum(starts) - 1]
