"""Writes down what a song's band plays: its drums, its bass and its chord parts, without the tune."""

from dataclasses import dataclass

import numpy as np

from tuneit.analysis import roles
from tuneit.analysis.analyse import Analysis
from tuneit.analysis.lead_sheet import TICKS, LeadSheet, lead_sheet
from tuneit.analysis.pulse import recounted
from tuneit.music.array_tools import is_in, joined, percentile
from tuneit.music.arrays import BandNotes, Indices, Ints, Mask, Notes
from tuneit.music.general_midi import BASSES, KITS, PIANOS
from tuneit.music.grid import Grid
from tuneit.music.instruments import instrument
from tuneit.music.skyline import CHORD_SPREAD, doubles, highest_at, share_in_chords
from tuneit.music.song import groups
from tuneit.styles.band_notes import (
    ACCOMPANIMENT,
    BAND_NOTE,
    BASS,
    DRUMS,
    GRID,
    Strikes,
    by_part,
    chord_rows,
    moments,
    under_chords,
)
from tuneit.styles.style import Part

MOST_CHORD_PARTS, LARGEST_CHORD = 6, 6
RIGHT_HAND, HIGHEST_STRIDE = 68, 56  # the pitch from which a note is seldom the left hand's, and seldom a bass
KIT = range(35, 82)
LOOSEST = 0.05  # in beats from the grid
SECTIONS = ("Strings", "Horns", "Pad")  # families whose single lines make chords together


@dataclass(frozen=True, eq=False)
class Transcription:
    sheet: LeadSheet
    parts: dict[int, Part]
    notes: BandNotes
    lead: int | None = None  # the tune's program


def transcribe(analysis: Analysis) -> Transcription:
    analysis = recounted(analysis)
    song, sheet, role = analysis.song, lead_sheet(analysis), analysis.chart.notes["role"]
    drums = song.notes[song.notes["drum"] & ~song.notes["muted"] & is_in(song.notes["pitch"], KIT)]
    is_bass = _bass_line(song.pitched, role)
    is_free = (role >= roles.CHORDS) & ~is_bass & ~_with_the_tune(song.pitched, analysis.is_melody)
    players = {DRUMS: drums, BASS: song.pitched[is_bass]}
    players |= enumerate(_chord_parts(song.pitched, analysis.is_melody, is_free), ACCOMPANIMENT)
    players = {number: notes for number, notes in players.items() if len(notes)}

    notes = np.concatenate(
        [np.zeros(0, BAND_NOTE), *(_on_ticks(own, n, analysis.grid, sheet.swings) for n, own in players.items())]
    )
    notes = notes[np.argsort(-notes["length"], kind="stable")]
    notes = notes[by_part(notes)]
    notes = notes[np.diff(moments(notes) * 128 + notes["pitch"], prepend=-1) != 0]
    notes = notes[Strikes.of(notes).rank < np.where(notes["part"] == BASS, 1, LARGEST_CHORD)]
    parts = {number: _part(own, number) for number, own in players.items()}
    tune = song.pitched["program"][analysis.is_melody]
    notes = under_chords(notes, sheet, chord_rows(notes, sheet))
    return Transcription(sheet, parts, notes, _commonest(tune) if len(tune) else None)


def _bass_line(notes: Notes, role: Indices) -> Mask:
    """In a broken chord only the lowest note is the bass, and in a stride every note that leaps up to a chord is."""
    is_low, low = role == roles.BASS, notes[role == roles.BASS]
    if is_in(low["program"], BASSES).all():
        return is_low
    floor = -highest_at(low["start"] + CHORD_SPREAD, low["start"] + 1.8, -low["pitch"], low["start"])
    follows = np.diff(low["start"], prepend=-np.inf) < 0.9
    is_bass = is_low.copy()
    is_bass[is_low] = (low["pitch"] < floor + 3) | (~follows & (low["start"] % 1 < 0.1))

    rows = np.flatnonzero((role >= roles.CHORDS) & (notes["pitch"] < RIGHT_HAND))
    strike = np.cumsum(np.diff(notes["start"][rows], prepend=-1) > CHORD_SPREAD) - 1
    sizes, order = np.bincount(strike), np.lexsort((notes["pitch"][rows], strike))
    bottoms = rows[order[np.cumsum(sizes) - sizes]]
    pitch, start = notes["pitch"][bottoms], notes["start"][bottoms]
    strides = (np.diff(pitch) >= 3) & (sizes[:-1] <= 2) & (sizes[1:] >= 2) & (pitch[:-1] < HIGHEST_STRIDE)
    is_bass[bottoms[:-1][strides & (np.abs(start - np.rint(start)) < 0.1)[:-1]]] = True
    return is_bass


def _with_the_tune(notes: Notes, is_melody: Mask) -> Mask:
    """The other notes of the hand that plays the melody."""
    tune = notes[is_melody]
    if not len(tune):
        return is_melody
    struck = tune[np.maximum(np.searchsorted(tune["start"], notes["start"] + CHORD_SPREAD) - 1, 0)]
    is_same_hand = (struck["part"] == notes["part"]) & (
        notes["pitch"] >= np.maximum(struck["pitch"] - 12, RIGHT_HAND - 4)
    )
    return is_same_hand & (notes["start"] - struck["start"] < CHORD_SPREAD)


def _chord_parts(notes: Notes, is_melody: Mask, is_free: Mask) -> list[Notes]:
    """From the one that plays most. A pianist's hands are one part, and so is a section."""
    is_double = doubles(notes, is_melody)
    together: dict[tuple[object, ...], Indices] = {}
    for number, rows in groups(notes["part"]).items():
        program, own = int(notes["program"][rows[0]]), rows[is_free[rows]]
        is_line, family = share_in_chords(notes[rows]) < 0.2, instrument(program).family
        sings = is_double[rows].mean() > (0.85 if is_line else 0.7) or is_melody[rows].mean() > 0.5
        if len(own) and program not in BASSES and (program in PIANOS or not sings):
            key = (family,) if family == "Piano" or (is_line and family in SECTIONS) else (family, number)
            together[key] = joined(together.get(key, own[:0]), own)
    parts = sorted((notes[np.sort(rows)] for rows in together.values()), key=len, reverse=True)
    kept: list[Notes] = []
    for part in parts:
        # Sequencers thicken a sound by copying its track.
        if len(kept) < MOST_CHORD_PARTS and not any(_share_in(part, other) > 0.9 for other in kept):
            kept.append(part)
    return kept


def _share_in(part: Notes, other: Notes) -> float:
    both = joined(part, other)
    return float(doubles(both, np.arange(len(both)) >= len(part), octaves=False)[: len(part)].mean())


def _on_ticks(played: Notes, part: int, grid: Grid, swings: Mask) -> BandNotes:
    start, end = grid.in_beats(played["start"]), grid.in_beats(played["end"])
    # A strum or a rolled chord takes the place of its first note.
    leader = np.maximum.accumulate(np.where(np.diff(start, prepend=-1) > CHORD_SPREAD, start, 0))
    beat, phase = np.divmod(np.where(start - leader < 3 * CHORD_SPREAD, leader, start), 1)
    places = joined(GRID, TICKS)
    ticks = beat.astype(int) * TICKS + places[np.searchsorted((places[1:] + places[:-1]) / 2, phase * TICKS)]
    # In swing, a sixteenth is a triplet played loosely.
    ticks += swings[np.minimum(ticks // TICKS, len(grid) - 1)] * np.select(
        [ticks % TICKS == 3, ticks % TICKS == 9], [1, -1]
    )
    notes = np.zeros(len(played), BAND_NOTE)
    notes["part"], notes["tick"], notes["delay"] = part, ticks, np.clip(start - ticks / TICKS, -LOOSEST, 2 * LOOSEST)
    notes["length"], notes["pitch"], notes["velocity"] = (
        np.maximum(end - start, 0.06),
        played["pitch"],
        played["velocity"],
    )
    return notes[ticks < len(grid) * TICKS]


def _part(played: Notes, number: int) -> Part:
    program = _commonest(played["program"])
    if number == DRUMS:
        return Part(program if program in KITS else 0)
    low, high = percentile(played["pitch"], [5, 95])
    _, lowest, highest = instrument(program)
    if instrument(program).family == "Strings" and not lowest <= low <= high <= highest:
        program = 48  # a section has the range that one of its instruments lacks
    return Part(program, pedal=bool(np.mean(played["held"] > played["end"]) > 0.4))


def _commonest(programs: Ints) -> int:
    return int(np.bincount(programs).argmax())
