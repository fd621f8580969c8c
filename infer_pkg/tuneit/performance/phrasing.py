"""Shapes phrases: swells, accents, and how long the tune holds its notes."""

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.arranger.form import Form
from tuneit.arranger.melody_fit import strong_beats
from tuneit.music.array_tools import copied, joined, median
from tuneit.music.arrays import Floats, Indices, Mask, Notes
from tuneit.music.skyline import CHORD_SPREAD
from tuneit.performance.timing import to_grain

# As shares of the velocity.
TUNE_SWELL, BAND_SWELL, ACCENT, PER_SEMITONE = 0.12, 0.08, 0.06, 0.008
LEVEL_LOUDNESS = np.array([0.96, 1.0, 1.04])
EXPRESSIVE = 0.15  # the spread of velocities at which a player has done the shaping
PHRASE_BARS = 4
# In beats.
PHRASE_REST, PHRASE_NOTE, BREATH, WIDEST_SLUR = 0.7, 1.9, 0.125, 0.26
DETACHED = 0.7  # the share of a one-beat note that sounds


def section_loudness(form: Form, bar: Indices) -> Floats:
    """Of each beat, by its level. The beats before a louder section grow into it."""
    loudness = LEVEL_LOUDNESS[form.level[bar]]
    ahead = np.convolve(np.pad(loudness, (0, 3), "edge"), np.full(4, 1 / 4), "valid")
    return np.maximum(loudness, ahead)


def band_shape(form: Form, analysis: Analysis) -> Floats:
    """Of each beat: a swell over every four bars."""
    grid = analysis.grid
    place = (form.phase[grid.bar] % PHRASE_BARS + grid.position / grid.bar_beats) / PHRASE_BARS
    return 1 + BAND_SWELL * _arch(place)


def metric_accents(notes: Notes, analysis: Analysis, off_beats: bool = False) -> Floats:
    """From 1 on a downbeat to -1 between the beats. A player who leans on the `off_beats` turns that around."""
    grid, place = analysis.grid, analysis.grid.in_beats(notes["start"] + CHORD_SPREAD)
    beat, is_between = np.minimum(place.astype(int), len(grid) - 1), place % 1 > 0.25
    on_beat = (strong_beats(grid)[beat] + 1.0 * (grid.position[beat] == 0)) / 2
    return ACCENT * (np.where(is_between, 1, on_beat - 0.5) if off_beats else np.where(is_between, -1, on_beat))


def tune_shape(notes: Notes, analysis: Analysis, detached: bool) -> Floats:
    """For each note: its phrase swells and falls away, and high notes and accents stand out."""
    start, phrase = analysis.grid.in_beats(notes["start"]), np.cumsum(joined(0, _ends_phrase(notes, analysis)[:-1]))
    firsts, sizes = np.flatnonzero(np.diff(phrase, prepend=-1)), np.bincount(phrase)
    length = (start[firsts + sizes - 1] - start[firsts])[phrase] + 1e-3
    # A tune that never stops still breathes every sixteen beats or so.
    place = (start - start[firsts][phrase]) / length * np.maximum(np.rint(length / 16), 1) % 1
    height = np.clip(notes["pitch"] - (np.bincount(phrase, notes["pitch"]) / sizes)[phrase], -8, 8)
    shape = TUNE_SWELL * _arch(place) + PER_SEMITONE * height + metric_accents(notes, analysis, detached)
    return 1 + (shape - shape.mean()) * room_for_shape(notes)


def room_for_shape(notes: Notes) -> float:
    """1 for notes that all have one velocity, down to a third for an expressive performance."""
    return max(1 - notes["velocity"].std() / notes["velocity"].mean() / EXPRESSIVE, 1 / 3)


def articulated(notes: Notes, analysis: Analysis, detached: bool) -> Notes:
    """The tune is slurred within a phrase, or else detached on the beat and with a breath before the next phrase.

    Its staccato notes stay short.
    """
    notes, following = copied(notes), next_onsets(notes)
    start, end, stop = (analysis.grid.in_beats(times) for times in (notes["start"], notes["end"], following))
    room, ends_phrase = stop - start, _ends_phrase(notes, analysis)
    is_joined = np.isfinite(following) & (end - stop < WIDEST_SLUR) & (stop - end < np.minimum(WIDEST_SLUR, room / 3))
    if not detached:
        is_joined &= ~ends_phrase & (np.diff(notes["pitch"], append=-1) != 0)
    is_short = (np.abs(room - 1) < 0.1) & (np.abs(start - np.rint(start)) < 0.1)
    silent = detached * np.select([ends_phrase, is_short], [BREATH / np.maximum(room, 1), 1 - DETACHED])[is_joined]
    notes["end"][is_joined] = following[is_joined] - to_grain(silent * (following - notes["start"])[is_joined])
    return notes


def next_onsets(notes: Notes) -> Floats:
    return joined(notes["start"], np.inf)[np.searchsorted(notes["start"], notes["start"] + CHORD_SPREAD)]


def _ends_phrase(notes: Notes, analysis: Analysis) -> Mask:
    start, end, stop = (analysis.grid.in_beats(times) for times in (notes["start"], notes["end"], next_onsets(notes)))
    return (stop - end >= PHRASE_REST) | (stop - start >= max(PHRASE_NOTE, 1.9 * median(stop - start)))


def _arch(place: Floats) -> Floats:
    """Around 0, with its peak a little past the middle."""
    return np.sin(np.pi * place**1.3) - 0.6
