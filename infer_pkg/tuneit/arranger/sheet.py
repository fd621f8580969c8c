"""The lead sheet: all that the generator is told about a song. Hiding the rest is what makes it rearrange."""

import numpy as np

from tuneit.analysis.step_chart import StepChart
from tuneit.music.arrays import (
    Features,
    Indices,
    PianoRoll,
)
from tuneit.music.chords import CHORD_ROOT, CHORD_TONES, SCALES
from tuneit.music.piano_roll import SOUNDING, piano_roll

# Planes of the harmony input, each (beats, 12).
CHROMA, TONES, ROOT, FOUNDATION_NOTE, SCALE, DOWNBEAT, HALF_BAR, CHANGE = range(8)
HARMONY_PLANES = 8


def lead_roll(chart: StepChart) -> PianoRoll:
    return piano_roll(chart.lead, chart.steps)[SOUNDING]


def chroma_stretches(chart: StepChart) -> Indices:
    """Numbers the stretches over which chroma is pooled: one a chord, and at least one a bar."""
    return np.cumsum(chart.harmony["change"] | (chart.beats["position"] == 0)) - 1


def harmony_planes(chart: StepChart) -> Features:
    """(beats, 12, planes), each from 0 to 1."""
    harmony, beats, stretch = chart.harmony, chart.beats, chroma_stretches(chart)
    pooled = np.add.reduceat(harmony["chroma"].astype(np.float32), np.flatnonzero(np.diff(stretch, prepend=-1)))
    planes = np.zeros((len(beats), 12, HARMONY_PLANES), np.float32)
    planes[..., CHROMA] = (pooled / (pooled.max(axis=1, keepdims=True) + 1e-3))[stretch]
    planes[..., TONES] = CHORD_TONES[harmony["chord"]]
    planes[..., ROOT] = np.eye(12)[CHORD_ROOT[harmony["chord"]]]
    planes[..., FOUNDATION_NOTE] = np.eye(12)[harmony["bass"]]
    planes[..., SCALE] = SCALES[harmony["scale"]]
    planes[..., DOWNBEAT] = (beats["position"] == 0)[:, None]
    planes[..., HALF_BAR] = (beats["position"] * 2 == beats["bar_beats"])[:, None]
    planes[..., CHANGE] = harmony["change"][:, None]
    return planes
