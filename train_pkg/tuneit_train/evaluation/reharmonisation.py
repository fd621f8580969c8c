"""Measures of a chord progression, alike for jazz charts, real songs and transfers."""

from itertools import groupby, pairwise

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.analysis.harmony import chords_at
from tuneit.arranger.jazz_chords import is_two_five
from tuneit.arranger.melody_fit import strong_beats
from tuneit.arranger.progressions import triad
from tuneit.music.array_tools import joined
from tuneit.music.arrays import Mask
from tuneit.music.chords import CLASHES, DOMINANT, Change, Chord

ON_THE_BEAT = 0.12  # beats


def chord_shares(chords: list[Chord]) -> dict[str, float]:
    """Of the chords, those with a seventh (a sixth is not one); of the moves between them, those from ii to V."""
    chords = [next(same) for _, same in groupby(chords, key=lambda chord: chord.row)]
    return {
        "sevenths": float(np.mean([chord.has_seventh for chord in chords])),
        "two_fives": sum(is_two_five(*pair) for pair in pairwise(chords)) / max(len(chords) - 1, 1),
    }


def strong_beat_clashes(analysis: Analysis, changes: list[Change]) -> Mask:
    """For each of the tune's notes on a strong beat. A clash counts even if the chord names it as a tension."""
    grid, tune = analysis.grid, analysis.song.pitched[analysis.is_melody]
    place = grid.in_beats(tune["start"])
    beat = np.minimum(np.rint(place).astype(int), len(grid) - 1)
    is_strong = (np.abs(place - beat) < ON_THE_BEAT) & strong_beats(grid)[beat]
    pairs = zip(chords_at(changes, grid.times[beat[is_strong]] + 0.01), tune["pitch"][is_strong], strict=True)
    return np.array([CLASHES[chord.row, pitch % 12] for chord, pitch in pairs if chord], bool)


def roots_kept(analysis: Analysis, before: list[Change], after: list[Change]) -> Mask:
    """For each beat."""
    pairs = zip(*(chords_at(own, analysis.grid.times[:-1] + 0.01) for own in (before, after)), strict=True)
    return np.array([bool(new and old.root == new.root) for old, new in pairs if old], bool)


def functions_kept(analysis: Analysis, before: list[Change], after: list[Change]) -> Mask:
    """For each section's first and last chord: it has its root and its triad, and a tonic has not become a dominant."""
    lines = analysis.grid.bar_lines[[*analysis.sections, -1]]
    pairs = zip(*(chords_at(own, joined(lines[:-1] + 0.01, lines[1:] - 0.01)) for own in (before, after)), strict=True)

    def function(chord: Chord | None) -> object:
        return chord and (chord.root, triad(chord), chord.root == analysis.key.tonic and chord.quality == DOMINANT)

    return np.array([function(old) == function(new) for old, new in pairs if old], bool)
