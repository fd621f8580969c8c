"""The last chord, played as the genre plays it."""

from dataclasses import replace

import numpy as np

from tuneit.analysis.lead_sheet import TICKS, LeadSheet
from tuneit.arranger.conventions import Ending
from tuneit.arranger.features import TONES, NoteFeatures, by_degree, candidate_degrees
from tuneit.arranger.form import Form
from tuneit.arranger.rules import Rules
from tuneit.music.array_tools import is_in, joined
from tuneit.music.arrays import BandNotes, Slots
from tuneit.music.general_midi import CRASHES
from tuneit.styles.band_notes import ACCOMPANIMENT, BASS, DRUMS, by_part

STAB_BEATS, LONGEST_ROLL, RIDE = 0.5, 4, 51
SHORTEST_FLOURISH = 2  # beats


def ending_rules(rules: Rules, slots: Slots, features: NoteFeatures, beat: int) -> Rules:
    """Only chord tones: a colour that passes in the groove would here change the song's last harmony."""
    rows, allowed = np.flatnonzero(slots["tick"] >= beat * TICKS), rules.allowed.copy()
    allowed[rows] &= by_degree(features.classes[rows, TONES] > 0, candidate_degrees(slots[rows], slots["root"][rows]))
    return replace(rules, allowed=allowed)


def with_ending(notes: BandNotes, sheet: LeadSheet, form: Form, kind: Ending) -> BandNotes:
    beat = form.ending or 0
    beats = int(joined(form.resting[beat:], True).argmax())
    is_last = notes["tick"] >= beat * TICKS
    last = notes[is_last]
    if kind is Ending.STAB:
        last["length"], last["delay"] = np.minimum(last["length"], STAB_BEATS), 0
    elif kind is Ending.ARPEGGIO and beats >= SHORTEST_FLOURISH:
        last = _arpeggio(last[by_part(last)], beats, sheet.beats["offbeat"][beat] > 0.5)
    elif kind is Ending.CYMBAL_ROLL and beats > SHORTEST_FLOURISH:
        last = joined(last, _cymbal_roll(last[last["part"] == DRUMS], min(beats - 1, LONGEST_ROLL)))
    return joined(notes.compress(~is_last), last)


def _arpeggio(last: BandNotes, beats: int, in_threes: bool) -> BandNotes:
    """The chord rises from the bass a note at a time, and they all ring on."""
    step = 4 if in_threes else 6 if beats > SHORTEST_FLOURISH else 3
    is_chord = (last["part"] == ACCOMPANIMENT) & np.any(last["part"] == BASS)
    ticks = np.minimum(np.cumsum(is_chord) * is_chord * step, (beats - 1) * TICKS)
    last["tick"] += ticks
    last["length"], last["delay"] = np.maximum(last["length"] - ticks / TICKS, 0.25), 0
    return last


def _cymbal_roll(hits: BandNotes, beats: int) -> BandNotes:
    """It swells on the ride after the crash, and the kick and the crash cut it off."""
    if not is_in(hits["pitch"], CRASHES).any():
        return hits[:0]
    ticks = np.arange(TICKS, beats * TICKS, 4)
    roll, cut = np.repeat(hits[:1], len(ticks)), hits.copy()
    roll["tick"] += ticks
    roll["pitch"], roll["length"], roll["velocity"] = RIDE, 0.25, roll["velocity"] * np.linspace(0.45, 0.8, len(ticks))
    cut["tick"] += beats * TICKS
    return joined(roll, cut)
