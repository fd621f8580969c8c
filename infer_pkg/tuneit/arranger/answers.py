"""Where the tune rests or holds a note, the main chord part answers with its chord, broken."""

import numpy as np

from tuneit.analysis.lead_sheet import SWUNG, TICKS, LeadSheet
from tuneit.arranger.bass_runs import line_of
from tuneit.arranger.form import Form
from tuneit.music.array_tools import joined
from tuneit.music.arrays import BandNotes, Indices, Ints, Pitches, Times
from tuneit.music.instruments import instrument
from tuneit.styles.band_notes import ACCOMPANIMENT, OFFBEAT
from tuneit.styles.style import Part

NOTES = 3
SHORTEST_GAP, LONGEST_GAP, BETWEEN_ANSWERS = 2.9, 16, 15  # in beats
SHORTEST_SECONDS = 1.3
LOWEST, OVER_THE_CHORDS = 55, 7
RECENT_NOTES, LOUDER = 8, 1.15
ANSWERING = ("Piano", "Keys", "Guitar", "Organ")


def with_answers(
    notes: BandNotes, sheet: LeadSheet, form: Form, parts: dict[int, Part], counter_line: Times
) -> BandNotes:
    """`counter_line` is the beats at which the input's own fills have notes, which need no help."""
    own = notes.compress(notes["part"] == ACCOMPANIMENT)
    if not len(own) or (player := instrument(parts[ACCOMPANIMENT].program)).family not in ANSWERING:
        return notes
    own = own.take(np.argsort(own["tick"], kind="stable"))
    is_kept, latest = np.ones(len(own), bool), -np.inf
    answers: list[BandNotes] = []
    for row in _gaps(sheet, form, counter_line).tolist():
        entry = int(sheet.tune["start"][row + 1] + 0.1)
        if entry < latest + BETWEEN_ANSWERS:
            continue
        ticks = _ticks_before(entry, sheet)
        chord = sheet.chords[np.searchsorted(sheet.chords["tick"], entry * TICKS) - 1]
        first, stop = np.searchsorted(own["tick"], [ticks[0], entry * TICKS])
        recent, replaced = own[max(first - RECENT_NOTES, 0) : first], own[first:stop]
        is_stated = chord["tick"] < ticks[0] and np.any(recent["tick"] >= chord["tick"] - TICKS)
        is_moving = len(set(replaced["tick"].tolist())) == len(replaced) >= NOTES
        if is_moving or not is_stated:
            continue
        highest = min(recent["pitch"].max() + OVER_THE_CHORDS, player.highest)
        pitches = _pitches(chord, sheet.tune[row], ticks[0], highest)
        if len(pitches) < NOTES:
            continue
        # Answers rise and fall by turns. A chord that is pushed ahead of the next bar has the last word.
        pitches = pitches[::-1] if len(answers) % 2 else pitches
        pushes = replaced["opens"] & (replaced["tick"] >= ticks[-1])
        count, end = (NOTES - 1, ticks[-1]) if pushes.any() else (NOTES, entry * TICKS)
        answers.append(line_of(recent[-1:], ticks[:count], end, pitches[:count]))
        answers[-1]["velocity"] = LOUDER * recent["velocity"].mean()
        is_kept[first:stop], latest = pushes, entry
    return joined(notes.compress(notes["part"] != ACCOMPANIMENT), own.compress(is_kept), *answers)


def _gaps(sheet: LeadSheet, form: Form, counter_line: Times) -> Indices:
    """The notes of the tune after which the band has room."""
    start = sheet.tune["start"]
    entry = np.minimum(start[1:] + 0.1, len(form.resting)).astype(int)
    shortest = max(SHORTEST_GAP, SHORTEST_SECONDS * sheet.tempo / 60)
    is_long = (np.diff(start) >= shortest) & (np.diff(start) <= LONGEST_GAP)
    is_free = np.searchsorted(counter_line, start[:-1]) == np.searchsorted(counter_line, entry)
    plays = ~form.resting[entry - 1] & ~form.resting[np.maximum(entry - 2, 0)] & (entry <= (form.ending or np.inf))
    return np.flatnonzero(is_long & is_free & plays)


def _ticks_before(beat: int, sheet: LeadSheet) -> Ints:
    """The three eighths that lead into it."""
    offbeat = 2 * TICKS // 3 if sheet.beats["offbeat"][beat - 1] > SWUNG else OFFBEAT
    return TICKS * beat + np.array([offbeat - 2 * TICKS, -TICKS, offbeat - TICKS])


def _pitches(chord: np.void, tune_note: np.void, tick: int, highest: int) -> Pitches:
    """The top chord tones that keep clear under the tune, if it is still sounding."""
    pitches = np.arange(LOWEST, highest + 1)
    fits, under = chord["tones"][pitches % 12], tune_note["pitch"] - pitches
    if tune_note["end"] * TICKS > tick:
        fits &= (under > 0) & (under % 12 != 1)
    return pitches[fits][-NOTES:]
