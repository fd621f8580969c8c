"""Which of the band's notes play: more parts as the energy rises, and fewer notes under a busy tune."""

import numpy as np

from tuneit.analysis.lead_sheet import TICKS, LeadSheet
from tuneit.arranger.form import Form
from tuneit.music.array_tools import distinct, is_in, joined, median
from tuneit.music.arrays import Mask, Slots
from tuneit.music.general_midi import CRASHES, HATS_AND_RIDES
from tuneit.styles.band_notes import ACCOMPANIMENT, DRUMS, OFFBEAT, Strikes, chord_rows, under_chords
from tuneit.styles.style import FULL, QUIET

SIDE_STICK, SNARE_DRUMS, PERCUSSION = 37, (38, 40), 54  # the last is the tambourine, the first of the extras
LEGATO = 0.7  # of the time to the next strike
LAST_WITH_STICKS = 25  # of the kits; the later ones have brushes on those notes
BUSY, BUSIER = 2.0, 1.4  # notes a beat, and times the tune's usual bar


def orchestrated(slots: Slots, sheet: LeadSheet, form: Form, kit: int) -> Slots:
    """Only full passages have every part. Quiet ones have the rhythm section alone, and a lighter beat."""
    beat, tick = np.divmod(slots["tick"], TICKS)
    level, pitch, is_drum = form.level[sheet.bar[beat]], slots["pitch"], slots["part"] == DRUMS
    is_light = is_drum & (level == QUIET) & ~sheet.swings[beat]
    is_cymbal = is_drum & is_in(pitch, HATS_AND_RIDES)
    has_sixteenths = 4 * np.sum(is_cymbal & (tick % OFFBEAT > 0)) > is_cymbal.sum()
    is_spare = (is_cymbal & (tick % (OFFBEAT if has_sixteenths else TICKS) > 0)) | ((pitch >= PERCUSSION) & ~is_cymbal)
    may_be_fill = joined(form.arrives, True)[sheet.bar[beat] + 1] & (sheet.beats["position"][beat] >= 2)
    # In swing the cymbals keep the time, and what the drums add between the beats can wait.
    is_comping = is_drum & (level == QUIET) & sheet.swings[beat] & ~is_cymbal & (tick > 0) & ~may_be_fill
    # A crash means an arrival only if the groove has none of its own.
    is_downbeat = (sheet.beats["position"][beat] == 0) & (tick == 0)
    is_arrival = (form.arrives[sheet.bar[beat]] & is_downbeat) | (beat == form.ending)
    is_stray = is_drum & is_in(pitch, CRASHES) & ~is_arrival
    if kit <= LAST_WITH_STICKS:
        pitch[is_light & is_in(pitch, SNARE_DRUMS) & ~may_be_fill] = SIDE_STICK
    is_in_band = (level == FULL) | (slots["part"] - ACCOMPANIMENT <= level)
    return slots.compress(is_in_band & ~(is_light & is_spare) & ~is_comping & ~is_stray)


def thinned(slots: Slots, sheet: LeadSheet, also: Mask) -> Slots:
    """Chords stay off the off-beats and figures drop their sixteenths, in the tune's busiest bars and `also` in those.

    The slots are in `by_part` order.
    """
    (beat, tick), strikes = np.divmod(slots["tick"], TICKS), Strikes.of(slots)
    is_spare = np.where(strikes.size > 1, tick > 0, is_in(tick, (3, 9))) & ~slots["opens"]
    # A part that plays only off the beat would lose its whole point.
    cells = slots["part"].astype(int) * len(also) + sheet.bar[beat]
    is_spare &= np.bincount(cells, tick == 0)[cells] > 0
    is_spare &= (also | _busy_bars(sheet))[sheet.bar[beat]] & (slots["part"] >= ACCOMPANIMENT)
    # What was legato rings on through the strikes that go.
    end, kept = slots["tick"] / TICKS + slots["length"], np.flatnonzero(~is_spare)
    owner = np.maximum.accumulate(np.where(is_spare, 0, strikes.first))
    latest = np.zeros(len(slots))
    np.maximum.at(latest, owner, end * is_spare)
    is_legato = slots["length"] * TICKS >= LEGATO * strikes.until
    slots["length"] += is_legato * np.maximum(latest[strikes.first] - end, 0)
    return under_chords(slots.take(kept), sheet, chord_rows(slots.take(kept), sheet)) if is_spare.any() else slots


def _busy_bars(sheet: LeadSheet) -> Mask:
    beats = distinct(np.rint(sheet.tune["start"] * 8)).astype(int) // 8
    notes = np.bincount(sheet.bar[np.minimum(beats, len(sheet.bar) - 1)], None, sheet.bar[-1] + 1)
    pace = notes / np.bincount(sheet.bar)
    return pace >= max(BUSY, BUSIER * median(pace[pace > 0]) if len(beats) else 0)
