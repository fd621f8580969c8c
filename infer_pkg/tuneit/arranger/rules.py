"""The few things that are always wrong, whatever the network would like."""

from dataclasses import dataclass

import numpy as np

from tuneit.analysis.lead_sheet import TICKS
from tuneit.arranger.features import ANCHOR, CANDIDATES, PREVIOUS, REACH, TONES, NoteFeatures
from tuneit.music.arrays import Indices, Mask, Slots
from tuneit.music.instruments import instrument
from tuneit.styles.band_notes import ACCOMPANIMENT, BASS, Strikes
from tuneit.styles.style import Part

HELD = 0.7  # beats
HAND = 14  # the semitones that a pianist can span
# By the lower note: the narrowest interval that is not mud.
NARROWEST = np.select([np.arange(128) < edge for edge in (41, 46, 52)], [7, 5, 3], 1)
# Degrees that would contradict a chord that has the other: its third, its fifth and its seventh.
RIVALS = ((3, 4), (4, 3), (7, 6), (7, 8), (10, 11), (11, 10))


@dataclass(frozen=True)
class Rules:
    """One row a slot. The indices are of earlier slots, or -1."""

    allowed: Mask  # (slots, candidates)
    above: Indices  # it must lie clear above that one
    within_hand: Indices  # it must lie within a hand of that one


def find_rules(slots: Slots, features: NoteFeatures, parts: dict[int, Part]) -> Rules:
    pitches, strikes = slots["pitch"][:, None] + np.arange(-REACH, REACH + 1), Strikes.of(slots)
    is_bass, ranges = slots["part"] == BASS, np.zeros((max(parts) + 1, 2), int)
    ranges[list(parts)] = [instrument(part.program)[1:] for part in parts.values()]
    lowest, highest = ranges[slots["part"]].T
    in_range = (pitches >= lowest[:, None]) & (pitches <= highest[:, None])

    tones = features.classes[:, TONES] > 0
    wrong = np.zeros_like(tones)
    for degree, rival in RIVALS:
        wrong[:, degree] |= tones[:, rival] & ~tones[:, degree]
    is_wrong = np.take_along_axis(wrong, (pitches - slots["root"][:, None]) % 12, axis=1)
    # A bass may walk into the next chord from a semitone away, whatever that note is to this one.
    leads_on = is_bass & slots["closes"] & (strikes.until <= TICKS)
    is_wrong &= ~(leads_on[:, None] & np.isin((pitches - slots["next_bass"][:, None]) % 12, (1, 11)))

    allowed = in_range & ~is_wrong & ~_against_tune(slots, features)
    # The bass states each chord, though a line in motion may arrive on the third.
    states, degrees = is_bass & slots["opens"], (pitches - slots["bass"][:, None]) % 12
    may_invert = (
        (slots["bass"] == slots["root"]) & (np.maximum(strikes.since, strikes.until) <= TICKS) & ~slots["closes"]
    )
    on_third = may_invert[:, None] & allowed & np.isin(degrees, (3, 4)) & np.take_along_axis(tones, degrees, axis=1)
    allowed[states] = (in_range & (degrees == 0) | on_third)[states]

    anchor = features.links[:, ANCHOR]
    over_bass = np.where(slots["pitch"] > slots["pitch"][anchor], anchor, -1)
    is_pianist = BASS in parts and all(
        instrument(parts[n].program).family == "Piano" for n in parts if n in (BASS, ACCOMPANIMENT)
    )
    return Rules(
        allowed,
        np.where(strikes.rank > 0, features.links[:, PREVIOUS], over_bass),
        np.where(is_pianist & (strikes.rank > 0) & (slots["part"] == ACCOMPANIMENT), anchor, -1),
    )


def _against_tune(slots: Slots, features: NoteFeatures) -> Mask:
    """A semitone either side of a held note of the tune, or a minor ninth under it."""
    clashes = np.zeros((len(slots), CANDIDATES), bool)
    rows, notes = np.nonzero(features.overlap >= HELD)
    for interval in (1, -1, -13):
        columns = features.tune[rows, notes] + interval - slots["pitch"][rows] + REACH
        inside = (columns >= 0) & (columns < CANDIDATES)
        clashes[rows[inside], columns[inside]] = True
    return clashes
