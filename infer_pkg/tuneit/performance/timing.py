"""Gives the input's notes the band's swing and, in a strict style, puts the melody on the beat's subdivisions."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.analysis.swing import DOTTED, STRAIGHT, TRIPLET
from tuneit.music.array_tools import copied, distinct
from tuneit.music.arrays import Floats, Mask, Notes, Times
from tuneit.music.skyline import CHORD_SPREAD

# Times that we make up lie on this many parts of a quarter note, which every common resolution holds exactly.
TIME_GRAIN = 96
EXACT = 0.012  # in beats


@dataclass(frozen=True, eq=False)
class Timing:
    """Where each beat's off-beat lies in the input, and where it goes in the output."""

    analysis: Analysis
    before: Floats
    after: Floats
    # Times after the swing, and how much further the melody moves at each.
    snaps: tuple[Times, Times] = field(default_factory=lambda: (np.zeros(1), np.zeros(1)))

    @cached_property
    def _swing(self) -> tuple[Times, Times]:
        """Each step's time in the input, and how far it moves."""
        before, after = map(self.analysis.grid.step_times, (self.before, self.after))
        return before, after - before

    def move(self, times: Times, with_melody: bool = True) -> Times:
        swung = times + to_grain(np.interp(times, *self._swing))
        return np.maximum(swung + with_melody * np.interp(swung, *self.snaps), 0)

    def move_notes(self, notes: Notes, with_melody: bool = True) -> Notes:
        moved = copied(notes)
        for edge in ("start", "end", "held"):
            moved[edge] = self.move(notes[edge], with_melody)
        moved["end"] = np.where(moved["end"] > moved["start"], moved["end"], moved["start"] + 1 / TIME_GRAIN)
        return moved

    def of_beats(self, beats: Floats) -> Times:
        times = self.analysis.grid.times
        return to_grain(np.interp(beats, np.arange(len(times)), times))


def to_grain(times: Times) -> Times:
    return np.rint(times * TIME_GRAIN) / TIME_GRAIN


def own_timing(analysis: Analysis) -> Timing:
    return Timing(analysis, analysis.subdivision.offbeat, analysis.subdivision.offbeat)


def find_timing(analysis: Analysis, offbeat: Floats, strict: Mask, strength: float) -> Timing:
    """The band's `offbeat` replaces the input's own in each beat, so that two swings never add up."""
    beats = analysis.subdivision
    before = np.where(beats.dotted & (offbeat > STRAIGHT), DOTTED, beats.offbeat)
    target = np.select([beats.ternary, beats.sixteenths], [TRIPLET, STRAIGHT], offbeat)
    timing = Timing(analysis, before, before + strength * (target - before))
    if not strict.any() or not analysis.is_melody.any() or strength < 1:
        return timing
    return replace(timing, snaps=_snaps(timing, strict))


def _snaps(timing: Timing, strict: Mask) -> tuple[Times, Times]:
    analysis, grid = timing.analysis, timing.analysis.grid
    starts = distinct(timing.move(analysis.song.pitched["start"][analysis.is_melody]))
    starts = starts[np.diff(starts, prepend=-1) > CHORD_SPREAD / 2]
    place = grid.in_beats(starts)
    beat = np.minimum(place.astype(int), len(grid) - 1)
    parts = np.select([grid.compound[beat], analysis.subdivision.ternary[beat]], [6, 3], 4)
    goal = np.rint(place * parts) / parts
    # Ornaments and quick runs have no subdivision of their own, and exact 32nds are meant.
    is_quick = np.minimum(np.diff(place, prepend=-1), np.diff(place, append=np.inf)) < 0.2
    is_meant = is_quick & (np.abs(place * 24 - np.rint(place * 24)) < 24 * EXACT)
    stays = is_meant | ~strict[beat] | (np.diff(goal, prepend=-1) == 0) | (np.diff(goal, append=-1) == 0)
    return starts, np.where(stays, 0, timing.of_beats(goal) - starts)
