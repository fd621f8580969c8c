"""Changes a song's key before it is arranged, so that the band stays in its own registers."""

from dataclasses import replace
from typing import Any

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.analysis.pulse import on_grid
from tuneit.errors import MidiError
from tuneit.music.chord_symbols import transposed_chord
from tuneit.music.chords import Change
from tuneit.music.keys import Key


def transposed(analysis: Analysis, semitones: int) -> Analysis:
    song, key = analysis.song, analysis.key.transposed(semitones)
    notes = song.notes.copy()
    notes["pitch"] += semitones * ~(notes["drum"] | notes["unpitched"])
    if np.any((notes["pitch"] < 0) | (notes["pitch"] > 127)):
        raise MidiError(f"{song.name}: transposing by {semitones} takes notes outside MIDI's range")
    song = replace(song, notes=notes, events=[(time, _event(message, semitones)) for time, message in song.events])
    changes = [Change(time, chord and transposed_chord(chord, semitones, key)) for time, chord in analysis.changes]
    # A signature of C may be only the sequencer's default, which must not pass for a real one once it has moved.
    is_written = analysis.key_is_written or not has_own_key(analysis)
    return on_grid(replace(analysis, song=song, key=key, changes=changes, key_is_written=is_written), analysis.grid)


def has_own_key(analysis: Analysis) -> bool:
    return any(message.key not in ("C", "Am") for _, message in analysis.song.events_of("key_signature"))


def _event(message: Any, semitones: int) -> Any:
    if message.type == "key_signature" and (key := Key.named(message.key)):
        return message.copy(key=key.transposed(semitones).signature)
    return message
