"""Moves the patterns out of the melody's way."""

import numpy as np

from tuneit.analysis.lead_sheet import TICKS, LeadSheet
from tuneit.arranger.slots import transpose_examples
from tuneit.music.array_tools import is_in, median, percentile
from tuneit.music.arrays import Floats, Mask, Slots
from tuneit.styles.band_notes import ACCOMPANIMENT, BASS

# Chords are lowered to get under the tune, but their top no further than the first, and their bottom than the second.
LOWEST_TOP, LOWEST_BOTTOM = 64, 52
LOW_TUNE, SHALLOW_DIP = 57, 3  # there is no room for chords under it; in semitones
TUNE_BARS, SHORTEST_LOW_PASSAGE = 7, 8
CLEARANCE = 4


def clear_of_tune(slots: Slots, sheet: LeadSheet) -> None:
    """The main chord part goes under the tune, or over one that lies low. The bass stays under both."""
    is_main, is_bass = slots["part"] == ACCOMPANIMENT, slots["part"] == BASS
    if not is_main.any() or not len(sheet.tune):
        return
    height = _height(sheet)
    bottom, top = percentile(slots["pitch"][is_main], [8, 92])
    drop = np.clip(top - np.maximum(height - CLEARANCE, LOWEST_TOP), 0, max(bottom - LOWEST_BOTTOM, 0))
    chords = np.where(is_low := _lies_low(height), np.maximum(height + CLEARANCE - bottom, 0), -drop)
    floor = median(slots["pitch"][is_bass]) if is_bass.any() else 0
    bass = np.where(is_low, np.clip(height - 13 - floor, -12, 0), np.clip(bottom - drop - 12 - floor, -drop, 0))
    bar = sheet.bar[slots["tick"] // TICKS]
    transpose_examples(slots, np.rint(chords[bar] * is_main + bass[bar] * is_bass).astype(int))


def _height(sheet: LeadSheet) -> Floats:
    """The tune's mean pitch around each bar, and the top of the keyboard where there is none."""
    bar, bars = sheet.bar[np.minimum(sheet.tune["start"].astype(int), len(sheet.bar) - 1)], sheet.bar[-1] + 1
    total, count = (
        np.convolve(np.bincount(bar, weights, bars), np.ones(TUNE_BARS))[TUNE_BARS // 2 :][:bars]
        for weights in (sheet.tune["pitch"], None)
    )
    return np.where(count > 0, total / np.maximum(count, 1), 108)


def _lies_low(height: Floats) -> Mask:
    """A tune that only dips for a moment would make the chords leap up and back."""
    is_low = height < LOW_TUNE
    passage = np.cumsum(np.diff(is_low, prepend=False))
    lasts = np.bincount(passage)[passage] >= min(SHORTEST_LOW_PASSAGE, len(height))
    return is_low & (lasts | is_in(passage, passage[height < LOW_TUNE - SHALLOW_DIP]))
