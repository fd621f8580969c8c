"""How the input divides each beat: straight, swung or in triplets."""

from typing import NamedTuple

import numpy as np

from tuneit.music.arrays import Floats, Ints, Mask, Notes
from tuneit.music.grid import Grid

STRAIGHT, TRIPLET, DOTTED = 1 / 2, 2 / 3, 3 / 4
PASSAGE_BEATS = 33
# Where in a beat an onset counts as each thing.
FIRST_SIXTEENTH, FIRST_TRIPLET, EIGHTH = (0.19, 0.29), (0.29, 0.42), (0.42, 0.57)
SWUNG_EIGHTH, LAST_SIXTEENTH = (0.57, 0.72), (0.72, 0.82)


class Subdivision(NamedTuple):
    """One value a beat."""

    offbeat: Floats  # where the second eighth falls
    ternary: Mask  # written in threes, which no feel may change
    sixteenths: Mask  # the tune runs in sixteenths, which do not swing
    dotted: Mask  # the tune has only a dotted rhythm


def find_subdivision(grid: Grid, notes: Notes, is_lead: Mask) -> Subdivision:
    phase, beat = np.modf(grid.in_beats(notes["start"]))
    beat = np.minimum(beat.astype(int), len(grid) - 1)

    def count(zone: tuple[float, float], among: Mask | bool = True, weights: Floats | None = None) -> Ints:
        hit = (phase >= zone[0]) & (phase < zone[1]) & among
        return np.bincount(beat[hit], None if weights is None else weights[hit], len(grid))

    even = count(EIGHTH) + count(FIRST_SIXTEENTH)
    late, last, early = count(SWUNG_EIGHTH), count(LAST_SIXTEENTH), count(FIRST_TRIPLET)
    triplets = (early > 0) & (late > 0) & (early + late > even)
    straight = (even > late) & ~triplets
    # Some sequencers write swing as dotted eighths. Only a song that does so throughout means swing.
    dotted_swing = ((last > 0) & (even == 0)).sum() > max(3 * straight.sum(), len(grid) / 3)
    zone = (SWUNG_EIGHTH[0], LAST_SIXTEENTH[1]) if dotted_swing else SWUNG_EIGHTH
    swung = (count(zone) > even) & ~triplets & ~grid.compound

    swings = _around(swung) > np.maximum(_around(straight) + _around(triplets), 1)
    in_triplets = _around(triplets) > _around(straight) + _around(swung) + 1
    usual = count(zone, weights=phase)[swung].sum() / max(count(zone)[swung].sum(), 1)

    lead_even = (count(EIGHTH, is_lead) + count(FIRST_SIXTEENTH, is_lead)) > 0
    lead_late = count(zone, is_lead)
    lead_triplet = (count(FIRST_TRIPLET, is_lead) > 0) | ((lead_late > 0) & ~swings)
    ternary = grid.compound | ((lead_triplet | in_triplets) & ~lead_even)
    played = np.where(lead_late > 0, count(zone, is_lead, phase) / np.maximum(lead_late, 1), usual)
    offbeat = np.select([ternary, swings & ~lead_even], [TRIPLET, played], STRAIGHT)

    lead_last = (count(LAST_SIXTEENTH, is_lead) > 0) & (offbeat == STRAIGHT)
    runs = (count((FIRST_SIXTEENTH[0], FIRST_TRIPLET[1]), is_lead) > 0) | (lead_last & lead_even)
    return Subdivision(offbeat, ternary, runs & ~ternary, lead_last & ~runs)


def _around(flags: Mask) -> Floats:
    reach = PASSAGE_BEATS // 2
    return np.convolve(flags, np.ones(PASSAGE_BEATS))[reach:-reach]
