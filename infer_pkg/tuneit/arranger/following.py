"""Makes the placed patterns follow the song's own chords and rests."""

import numpy as np

from tuneit.analysis.lead_sheet import TICKS, LeadSheet
from tuneit.arranger.form import Form
from tuneit.arranger.register import clear_of_tune
from tuneit.music.array_tools import distinct, is_in, joined
from tuneit.music.arrays import Indices, Ints, Slots
from tuneit.styles.band_notes import (
    ACCOMPANIMENT,
    BASS,
    OFFBEAT,
    Strikes,
    by_part,
    chord_rows,
    moments,
    runs,
    under_chords,
)

WORTH_STRIKING = 0.4  # in beats left of a held chord
LONGEST_UNPLAYED = 1.5 * TICKS


def follow(slots: Slots, sheet: LeadSheet, form: Form) -> Slots:
    """For the pitched parts, in `by_part` order."""
    if not len(slots):
        return slots
    last = len(form.resting) if form.ending is None else form.ending
    entries = np.flatnonzero(~form.resting & joined(True, form.resting[:-1])) * TICKS
    arrivals = distinct(joined(sheet.chords["tick"], entries))
    arrivals = arrivals[~form.resting[arrivals // TICKS] & (arrivals < last * TICKS)]
    slots = joined(slots, *(_restated(slots, part, arrivals, sheet) for part in distinct(slots["part"])))
    slots = slots.take(by_part(slots))
    rows = chord_rows(slots, sheet)
    slots = under_chords(slots, sheet, rows)

    stops = joined(np.flatnonzero(form.resting | (np.arange(len(form.resting)) == last)), len(form.resting)) * TICKS
    end = np.minimum(
        joined(sheet.chords["tick"], stops[-1])[rows + 1], stops[np.searchsorted(stops, slots["tick"], "right")]
    )
    room = np.minimum(end - slots["tick"], np.where(slots["part"] == BASS, Strikes.of(slots).until, np.inf))
    # The first note of a chord never comes before it.
    slots["delay"] = np.where(
        slots["opens"] & (slots["tick"] % TICKS == 0), np.maximum(slots["delay"], 0), slots["delay"]
    )
    slots["length"] = np.minimum(slots["length"], room / TICKS - slots["delay"] - 0.02)
    clear_of_tune(slots, sheet)
    return slots


def _restated(slots: Slots, part: int, arrivals: Ints, sheet: LeadSheet) -> Slots:
    """Strikes for the new chords that the part would hold its old notes through, or never play."""
    own = slots.compress(slots["part"] == part)
    strikes, rows = Strikes.of(own), chord_rows(own, sheet)
    following = np.searchsorted(own["tick"], arrivals, "right")
    latest = strikes.first[np.maximum(following - 1, 0)]
    chord = np.searchsorted(sheet.chords["tick"], arrivals, "right") - 1
    is_played = (own["tick"][latest] == arrivals) | (
        (rows[latest] == chord) & (np.abs(arrivals - own["tick"][latest]) <= OFFBEAT)
    )
    wait, span = joined(own["tick"], 2**30)[following] - arrivals, np.diff(arrivals, append=len(sheet.beats) * TICKS)
    left = np.where(following > 0, (own["tick"][latest] - arrivals) / TICKS + own["length"][latest], 0)
    if part == BASS:
        # An off-beat bass keeps its groove.
        plays_on_beats = np.mean(own["tick"] % TICKS == 0) > 0.25
        is_wanted = plays_on_beats | (wait > OFFBEAT) | (wait >= span) | (left > 0.1) | (arrivals % TICKS > 0)
        lengths = np.maximum(left, 0.9 * np.minimum(wait / TICKS, 2))
    else:
        is_missed = (part == ACCOMPANIMENT) & (wait >= span - OFFBEAT) & (span >= LONGEST_UNPLAYED)
        is_wanted = is_missed | (
            (left >= WORTH_STRIKING) & (wait >= OFFBEAT) & ((strikes.size[latest] > 1) | (wait > TICKS))
        )
        lengths = np.where(left >= WORTH_STRIKING, left, own["length"][latest])
    wanted = is_wanted & ~is_played
    # A bass states a chord as it did the one before.
    model = _openings(own)[latest] if part == BASS else latest
    copied, run = runs(model[wanted], strikes.size[model[wanted]])
    again = own.take(copied)
    again["tick"], again["length"], again["delay"] = arrivals[wanted][run], lengths[wanted][run], 0
    return again.compress(~is_in(moments(again), moments(own)))


def _openings(notes: Slots) -> Indices:
    return np.maximum.accumulate(np.where(notes["example"]["opens"], np.arange(len(notes)), 0))
