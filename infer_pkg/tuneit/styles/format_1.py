"""Migrates the styles of release 0.1.0: two-bar figures with rhythms and heights, but no pitches and no drums."""

import json
from typing import Any

import numpy as np

from tuneit.analysis.lead_sheet import TICKS
from tuneit.analysis.swing import STRAIGHT
from tuneit.music.array_tools import joined
from tuneit.music.arrays import BandNotes, Ints
from tuneit.music.piano_roll import LOWEST_PITCH, STEPS_PER_BEAT
from tuneit.styles.band_notes import ACCOMPANIMENT, BAND_NOTE, BASS, by_part
from tuneit.styles.extract import last_chord
from tuneit.styles.style import ENDING, FULL, PATTERN_BAR, Part, Style

LEVELS, BARS, COLUMNS = 3, 2, 8
# The figures are written out over C major. A bass note was the foundation, the fifth, another tone or a passing note.
BASS_DEGREES, TRIAD, TENSE = (0, 7, 4, 2), (0, 4, 7), (0, 2, 4, 7, 9)
STRAIGHT_TICKS, SWUNG_TICKS = (0, 3, 6, 9), (0, 4, 8, None)
VELOCITY = 72


def migrated_styles(text: str, feel: dict[str, Any] | None) -> list[Style]:
    """From the most used. `feel` is the generator's swing, accents, gates and instruments."""
    rows = sorted(json.loads(text), key=lambda row: -sum(row["weights"].values()))
    return [_style(f"style-{number}", row, feel or {}) for number, row in enumerate(rows, 1)]


def _style(name: str, row: dict[str, Any], feel: dict[str, Any]) -> Style:
    figures = np.reshape(row["figures"], (-1, COLUMNS))
    bar_beats, instruments = len(figures) // (LEVELS * BARS * STEPS_PER_BEAT), feel.get("instruments", {})
    offbeat = float(np.interp(row["tempo"], *np.transpose(feel["swing"]))) if feel.get("swing") else STRAIGHT
    notes = _notes(figures, feel, offbeat, TENSE if row.get("tension", 0) > 0 else TRIAD)
    bar = notes["tick"] // (bar_beats * TICKS)
    notes["opens"], notes["closes"] = notes["tick"] % (bar_beats * TICKS) == 0, False
    notes = joined(notes, last_chord(notes, bar // BARS == FULL, LEVELS * BARS * bar_beats))
    bars = np.array([(*divmod(n, BARS), 1) for n in range(LEVELS * BARS)] + [(ENDING, 0, 1)], PATTERN_BAR)
    programs = {n: (instruments.get(part) or [[0]])[0][0] for n, part in ((BASS, "bass"), (ACCOMPANIMENT, "chords"))}
    parts = {number: Part(program, row["pedal"] and program < 8) for number, program in programs.items()}
    notes = notes[np.argsort(notes["tick"], kind="stable")]
    return Style(name, bar_beats, row["tempo"], offbeat, False, parts, bars, notes, instruments.get("melody", []))


def _notes(figures: Ints, feel: dict[str, Any], offbeat: float, classes: tuple[int, ...]) -> BandNotes:
    rows = []
    for step, (bass_length, degree, height, size, length, low, high, _) in enumerate(figures.tolist()):
        if (tick := (STRAIGHT_TICKS if offbeat == STRAIGHT else SWUNG_TICKS)[step % STEPS_PER_BEAT]) is None:
            continue
        heights = np.linspace(low, high, size).tolist()
        for part, name, steps, pitches in (
            (BASS, "bass", bass_length, [_nearest(height, [BASS_DEGREES[degree]])] * (bass_length > 0)),
            (ACCOMPANIMENT, "chords", length, {_nearest(own, list(classes)) for own in heights}),
        ):
            accents, gate = feel.get("accents", {}).get(name, [0]), feel.get("gates", {}).get(name, 1)
            timing = step // STEPS_PER_BEAT * TICKS + tick, (offbeat - tick / TICKS) * (step % 4 == 2), gate * steps / 4
            rows += [(part, *timing, pitch, VELOCITY + accents[step % len(accents)]) for pitch in pitches]
    notes = np.zeros(len(rows), BAND_NOTE)
    notes[["part", "tick", "delay", "length", "pitch", "velocity"]] = rows
    return notes[by_part(notes)]


def _nearest(height: float, classes: list[int]) -> int:
    pitch = LOWEST_PITCH + round(height)
    return pitch + min(((own - pitch + 6) % 12 - 6 for own in classes), key=abs)
