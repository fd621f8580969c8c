"""The few things that are always wrong, whatever the network would like."""

from dataclasses import dataclass

import numpy as np

from tuneit.analysis.lead_sheet import TICKS
from tuneit.arranger.character import bass_leaning, example_moves
from tuneit.arranger.features import (
    ANCHOR,
    CANDIDATES,
    PREVIOUS,
    REACH,
    SCALE,
    TONES,
    NoteFeatures,
    by_degree,
    candidate_degrees,
)
from tuneit.music.arrays import Indices, Ints, Mask, Pitches, Scores, Slots
from tuneit.music.chords import CHORD_TONES, MAJOR
from tuneit.music.instruments import instrument
from tuneit.styles.band_notes import ACCOMPANIMENT, BASS, Strikes
from tuneit.styles.style import Part

HELD = 0.7  # beats
HAND = 14  # the semitones that a pianist can span
# By the lower note: the narrowest interval that is not mud.
NARROWEST = np.select([np.arange(128) < edge for edge in (41, 46, 52)], [7, 5, 3], 1)
LOW_CHORDS = 48  # a chord goes under this only as far as its pattern did
# Degrees that would contradict a chord that has the other: its third, its fifth and its seventh.
RIVALS = ((3, 4), (4, 3), (7, 6), (7, 8), (10, 11), (11, 10))


@dataclass(frozen=True, eq=False)
class Rules:
    """One row a slot. The indices are of earlier slots, or -1."""

    allowed: Mask  # (slots, candidates)
    passing: Mask  # (slots, candidates): the next note must be a step away
    above: Indices  # it must lie clear above that one
    within_hand: Indices  # it must lie within a hand of that one
    # What it leans toward, from character.py.
    example_move: Indices
    leaning: Scores


def find_rules(slots: Slots, features: NoteFeatures, parts: dict[int, Part]) -> Rules:
    pitches, strikes = slots["pitch"][:, None] + np.arange(-REACH, REACH + 1), Strikes.of(slots)
    degrees, is_bass = candidate_degrees(slots, slots["root"]), slots["part"] == BASS
    in_chord = by_degree(features.classes[:, TONES] > 0, degrees)
    in_range = _in_range(slots, pitches, parts)
    fits, passing = _consonance(slots, features, strikes, degrees, in_chord)
    allowed = in_range & (fits | passing) & ~_against_tune(slots, features)

    # The bass states each chord, though a line in motion may arrive on the third of one that was only heard.
    is_moving = (np.maximum(strikes.since, strikes.until) <= TICKS) & ~slots["closes"]
    may_invert = is_moving & (slots["bass"] == slots["root"]) & (not features.is_written)
    on_third = may_invert[:, None] & allowed & in_chord & ((degrees == 3) | (degrees == 4))
    states = is_bass & slots["opens"]
    allowed[states] = (in_range & (candidate_degrees(slots, slots["bass"]) == 0) | on_third)[states]

    anchor, is_upper = features.links[:, ANCHOR], strikes.rank > 0
    over_bass = np.where(slots["pitch"] > slots["pitch"][anchor], anchor, -1)
    is_pianist = all(n in parts and instrument(parts[n].program).family == "Piano" for n in (BASS, ACCOMPANIMENT))
    within_hand = np.where(is_pianist & is_upper & (slots["part"] == ACCOMPANIMENT), anchor, -1)
    above = np.where(is_upper, features.links[:, PREVIOUS], over_bass)
    return Rules(allowed, passing, above, within_hand, example_moves(slots, features, strikes), bass_leaning(slots))


def _in_range(slots: Slots, pitches: Pitches, parts: dict[int, Part]) -> Mask:
    ranges = np.zeros((max(parts) + 1, 2), int)
    ranges[list(parts)] = [instrument(part.program)[1:] for part in parts.values()]
    lowest, highest = ranges[slots["part"]].T
    lowest = np.where(slots["part"] == BASS, lowest, np.maximum(lowest, np.minimum(slots["pitch"] - 5, LOW_CHORDS)))
    return (pitches >= lowest[:, None]) & (pitches <= highest[:, None])


def _consonance(
    slots: Slots, features: NoteFeatures, strikes: Strikes, degrees: Ints, in_chord: Mask
) -> tuple[Mask, Mask]:
    """The candidates that can stand, and those that can only pass."""
    tones, scale = (features.classes[:, own] > 0 for own in (TONES, SCALE))
    wrong = np.zeros_like(tones)
    for degree, rival in RIVALS:
        wrong[:, degree] |= tones[:, rival] & ~tones[:, degree]
    # A tension is a note of the scale that does not lean on the chord tone below it.
    is_wrong, is_tension = (by_degree(own, degrees) for own in (wrong, scale & ~wrong & ~np.roll(tones, 1, axis=1)))
    example, is_bass = slots["example"], slots["part"] == BASS
    was_foreign = ~CHORD_TONES[12 * example["quality"].astype(int) + example["root"], example["pitch"] % 12]
    # A sixth makes a major triad its relative minor's seventh chord.
    is_tension &= (slots["quality"] != MAJOR)[:, None] | (degrees != 9)
    fits = in_chord | (is_tension & (~is_bass & (was_foreign | (strikes.size > 2)))[:, None])

    can_pass = (strikes.size == 1) & (strikes.until <= TICKS) & (is_bass | was_foreign)
    # The last bass note of a chord leads to the next one's, which it may do from a semitone away whatever it is.
    away, leads_on = np.abs(candidate_degrees(slots, slots["next_bass"] - 6) - 6), is_bass & slots["closes"]
    has_way_on = np.where(leads_on[:, None], (away == 1) | ((away == 2) & ~is_wrong), ~is_wrong)
    return fits, can_pass[:, None] & has_way_on & ~fits


def _against_tune(slots: Slots, features: NoteFeatures) -> Mask:
    """A semitone either side of a held note of the tune, or a minor ninth under it."""
    clashes = np.zeros((len(slots), CANDIDATES), bool)
    rows, notes = np.nonzero(features.overlap >= HELD)
    for interval in (1, -1, -13):
        columns = features.tune[rows, notes] + interval - slots["pitch"][rows] + REACH
        inside = (columns >= 0) & (columns < CANDIDATES)
        clashes[rows[inside], columns[inside]] = True
    return clashes
