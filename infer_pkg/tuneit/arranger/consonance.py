"""Which pitch classes the bass and the chords may play at each step. Training and voicing obey the same table."""

import numpy as np

from tuneit.analysis.step_chart import StepChart
from tuneit.arranger.sheet import CHROMA
from tuneit.arranger.sketch import BASS_LENGTH, CHORD_LENGTH, CHORD_SIZE, PUSHED
from tuneit.music.arrays import (
    Features,
    Indices,
    Ints,
    Mask,
    Sketch,
)
from tuneit.music.chords import CHORD_ROOT, CHORD_TONES, SCALES
from tuneit.music.piano_roll import STEPS_PER_BEAT

# Costs are in the unit of the generator's scores: natural log of probability.
FORBIDDEN = 30
PASSING_NOTE, FROM_THE_INPUT = 1, 4
# For a bass on a downbeat within a chord, by its interval above the root. A fifth or a seventh there sounds unsettled.
INVERSION = np.array([0, 2, 2, 0, 0, 2, 2, 2, 2, 2, 2, 2])
LONGEST_RUN_NOTE = 2  # in steps


def class_costs(chart: StepChart, planes: Features, sketch: Sketch) -> Ints:
    """(bass and chords, steps, 12)."""
    tones, chroma = CHORD_TONES[chart.harmony["chord"]], planes[..., CHROMA]
    scale = SCALES[chart.harmony["scale"]]
    altered = tones & ~scale
    # Beside a note that the chord alters, the scale's own notes could be the very one that it replaces.
    passing = (scale & ~np.roll(altered, 1, axis=1) & ~np.roll(altered, -1, axis=1) | (chroma > 0.15)) & ~tones
    colours = (scale | (chroma > 0.3)) & ~np.roll(tones, 1, axis=1) & ~np.roll(altered, -1, axis=1)
    held = np.select([tones | colours, chroma > 0.5], [0, FROM_THE_INPUT], FORBIDDEN)

    steps = np.arange(len(sketch))
    beat = chord_beats(chart, sketch)
    in_run = (
        (sketch[:, CHORD_SIZE] == 1)
        & (steps % STEPS_PER_BEAT > 0)
        & _moves_on(sketch[:, CHORD_LENGTH], LONGEST_RUN_NOTE)
    )
    chords = np.where(in_run[:, None] & passing[beat], np.minimum(held[beat], PASSING_NOTE), held[beat])
    return np.stack([_bass_costs(chart, sketch, tones, passing), chords]).astype(np.uint8)


def chord_beats(chart: StepChart, sketch: Sketch) -> Indices:
    """The beat whose harmony each step's chord plays."""
    return np.minimum(np.arange(len(sketch)) // STEPS_PER_BEAT + sketch[:, PUSHED], len(chart.beats) - 1)


def _bass_costs(chart: StepChart, sketch: Sketch, tones: Mask, passing: Mask) -> Ints:
    harmony, length = chart.harmony, sketch[:, BASS_LENGTH]
    own = np.eye(12, dtype=bool)[harmony["bass"]]
    inversion = INVERSION[(np.arange(12) - CHORD_ROOT[harmony["chord"]][:, None]) % 12]
    arriving = np.select([own, tones], [0, inversion], FORBIDDEN)

    beat = np.arange(len(sketch)) // STEPS_PER_BEAT
    may_pass = _moves_on(length, STEPS_PER_BEAT)[:, None] & passing[beat]
    costs = np.select([tones[beat], may_pass], [0, PASSING_NOTE], FORBIDDEN)
    downbeats = np.flatnonzero(chart.beats["position"] == 0)
    costs[downbeats * STEPS_PER_BEAT] = arriving[downbeats]
    changes = np.flatnonzero(harmony["change"])
    costs[changes * STEPS_PER_BEAT] = FORBIDDEN * ~own[changes]
    # The song opens and closes on its own bass notes.
    struck = np.flatnonzero(length)
    ends = np.append(struck[:1], struck[-1:])
    costs[ends] = FORBIDDEN * ~own[beat[ends]]
    return costs


def _moves_on(length: Ints, within: int) -> Mask:
    """Which steps have a short note that another soon follows, so that it has somewhere to pass to."""
    struck, soon = np.flatnonzero(length), np.zeros(len(length), bool)
    soon[struck[:-1]] = (np.diff(struck) <= within) & (length[struck[:-1]] <= within)
    return soon
