"""A band's notes on a grid that has triplets, each with the chord that it was played over."""

from typing import NamedTuple

import numpy as np

from tuneit.analysis.lead_sheet import TICKS, LeadSheet
from tuneit.music.array_tools import copied, joined
from tuneit.music.arrays import BandNotes, Indices, Ints

# Parts by number. Further chord parts follow the main one.
DRUMS, BASS, ACCOMPANIMENT = range(3)
GRID = np.array([0, 3, 4, 6, 8, 9])  # the ticks of a beat that notes start on
OFFBEAT = TICKS // 2
NEVER = 10**6

BAND_NOTE = np.dtype(
    [
        ("part", "i1"),
        ("tick", "i4"),
        ("delay", "f4"),  # in beats after its tick
        ("length", "f4"),  # in beats
        ("pitch", "i2"),
        ("velocity", "i2"),
        # Its chord, and the next one's bass note.
        ("root", "i1"),
        ("quality", "i1"),
        ("bass", "i1"),
        ("next_bass", "i1"),
        # Whether it is in its part's first or last strike of that chord.
        ("opens", "?"),
        ("closes", "?"),
    ]
)


class Strikes(NamedTuple):
    """The notes that one part plays together. Each array has one value a note, for notes in `by_part` order."""

    first: Indices  # the row of the strike's lowest note
    size: Ints
    since: Ints  # ticks from the part's strike before
    until: Ints  # ticks to its next

    @staticmethod
    def of(notes: BandNotes) -> "Strikes":
        is_first = np.diff(moments(notes), prepend=-1) != 0
        firsts, strike = np.flatnonzero(is_first), np.cumsum(is_first) - 1
        gaps = np.minimum(np.diff(moments(notes)[firsts], prepend=-NEVER, append=2**62), NEVER)
        gaps[:1] = NEVER
        return Strikes(firsts[strike], np.diff(firsts, append=len(notes))[strike], gaps[strike], gaps[strike + 1])

    @property
    def rank(self) -> Indices:
        """From the bottom."""
        return np.arange(len(self.first)) - self.first


def moments(notes: BandNotes) -> Ints:
    """One number for a part and a tick, in `by_part` order."""
    return (notes["part"].astype(np.int64) << 32) + notes["tick"]


def by_part(notes: BandNotes) -> Indices:
    return np.argsort(moments(notes) * 128 + notes["pitch"], kind="stable")


def runs(firsts: Indices, counts: Ints) -> tuple[Indices, Indices]:
    """Each first and the numbers after it, `counts` in all, and which run each belongs to."""
    run = np.repeat(np.arange(len(counts)), counts)
    return np.arange(len(run)) + (firsts - np.cumsum(counts) + counts)[run], run


def chord_rows(notes: BandNotes, sheet: LeadSheet) -> Indices:
    """Each note's chord. A chord or a bass note that is pushed ahead of a change belongs to the next."""
    strikes, starts = Strikes.of(notes), sheet.chords["tick"]
    rows = np.searchsorted(starts, notes["tick"], "right") - 1
    ahead = joined(starts, 2**30)[rows + 1] - notes["tick"]
    is_held = notes["length"][strikes.first] * TICKS > ahead + TICKS / 4
    # Swung chords anticipate even when they are short.
    is_stab = (strikes.size > 1) & sheet.swings[notes["tick"] // TICKS] & (notes["tick"] % TICKS > OFFBEAT)
    leans = (is_held & ((strikes.size > 1) | (notes["part"] == BASS))) | is_stab
    return rows + (leans & (ahead <= OFFBEAT) & (notes["tick"] % TICKS > 0) & (strikes.until > ahead + 2))


def under_chords(notes: BandNotes, sheet: LeadSheet, rows: Indices) -> BandNotes:
    notes, chords, strikes = copied(notes), sheet.chords, Strikes.of(notes)
    for name in ("root", "quality", "bass"):
        notes[name] = chords[name][rows]
    notes["next_bass"] = chords["bass"][np.minimum(rows + 1, len(chords) - 1)]
    changes = np.diff((notes["part"].astype(np.int64) << 32) + rows, prepend=-1, append=-1) != 0
    notes["opens"], notes["closes"] = changes[strikes.first], changes[strikes.first + strikes.size]
    return notes
