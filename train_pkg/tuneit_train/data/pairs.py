"""Gives each real note an example: its counterpart in a bar of its part with a like rhythm and other chords."""

import numpy as np

from tuneit.analysis.lead_sheet import TICKS
from tuneit.arranger.features import REACH
from tuneit.arranger.slots import SAME_RHYTHM, make_slots, transpose_examples
from tuneit.music.arrays import BandNotes, Indices, Ints, Mask, Pitches, Slots
from tuneit.music.song import groups
from tuneit.styles.band_notes import DRUMS, Strikes
from tuneit.styles.bar_vectors import unit
from tuneit.styles.transcription import Transcription

LIKENESS = [0.6, 0.8, 0.9, 0.995]  # the cosines between two bars' rhythms that divide its grades
SAME_CHORDS = 0.06  # how often an example may have them, as it sometimes will by chance
SHIFTS = (-3, -2, -1, 0, 0, 1, 2, 3)
MOST_BARS, LONGEST_BAR = 400, 12 * TICKS


def paired(song: Transcription, rng: np.random.Generator, halves: bool = False) -> tuple[Slots, Pitches]:
    """The slots, and their true pitches. With `halves`, the second half of the song takes examples from the first."""
    bar, starts = song.sheet.bar, np.flatnonzero(np.diff(song.sheet.bar, prepend=-1)) * TICKS
    notes = song.notes[(song.notes["part"] != DRUMS) & (bar[song.notes["tick"] // TICKS] < MOST_BARS)]
    own_bar = bar[notes["tick"] // TICKS]
    place, middle = np.minimum(notes["tick"] - starts[own_bar], LONGEST_BAR - 1), own_bar.max(initial=0) / 2
    examples, likeness = np.full(len(notes), -1), np.zeros(len(notes), int)
    for rows in groups(notes["part"]).values():
        is_late = own_bar[rows] > middle if halves else None
        found, likeness[rows] = _examples(notes[rows], own_bar[rows], place[rows], is_late, rng)
        examples[rows] = np.where(found >= 0, rows[found], -1)
    slots = make_slots(notes, notes[examples])
    if not halves:
        # A style is seldom in the song's key, so the example's own pitch classes must teach nothing.
        transpose_examples(slots, rng.choice(SHIFTS, MOST_BARS)[own_bar // 2])
    slots["likeness"] = likeness
    return slots[examples >= 0], notes["pitch"][examples >= 0]


def candidate_of(pitches: Pitches, slots: Slots) -> Indices:
    """A note beyond the example's reach comes into it by octaves."""
    offset = pitches.astype(int) - slots["pitch"]
    return REACH + np.where(np.abs(offset) <= REACH, offset, np.sign(offset) * (np.abs(offset) % 12))


def _examples(
    notes: BandNotes, bar: Indices, place: Ints, is_late: Mask | None, rng: np.random.Generator
) -> tuple[Indices, Ints]:
    _, firsts, bar = np.unique(bar, return_index=True, return_inverse=True)
    rhythms = unit(
        np.bincount(bar * LONGEST_BAR + place, None, len(firsts) * LONGEST_BAR).reshape(len(firsts), -1) * 1.0
    )
    cosines, roots = rhythms @ rhythms.T, notes["root"][firsts]
    may_share = (rng.random(len(firsts)) < SAME_CHORDS) & (is_late is None)
    is_usable = ((roots[:, None] != roots) | may_share[:, None]) & ~np.eye(len(firsts), dtype=bool)
    if is_late is not None:
        is_usable &= is_late[firsts, None] & ~is_late[firsts]
    partner = np.where(is_usable, cosines + 0.004 * rng.random(cosines.shape), -1).argmax(axis=1)

    strikes, keys = Strikes.of(notes), bar * 4 * LONGEST_BAR + place
    wanted = partner[bar] * 4 * LONGEST_BAR + place
    nearest = strikes.first[np.searchsorted((keys[1:] + keys[:-1]) / 2, wanted)]
    rank = np.rint(strikes.rank * (strikes.size[nearest] - 1) / np.maximum(strikes.size - 1, 1)).astype(int)
    likeness = np.searchsorted(LIKENESS, cosines[bar, partner[bar]])
    is_exact = (keys[nearest] == wanted) & (strikes.size[nearest] == strikes.size)
    return np.where(is_usable.any(axis=1)[bar], nearest + rank, -1), np.where(
        is_exact, likeness, likeness // SAME_RHYTHM
    )
