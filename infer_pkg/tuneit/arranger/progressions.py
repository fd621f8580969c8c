"""What jazz charts do between two chords: a table that tuneit_train.styles.progressions counts."""

import json
from functools import cache
from pathlib import Path
from typing import Literal

from tuneit.music.chord_symbols import read_symbol
from tuneit.music.chords import QUALITIES, Chord

TABLE = Path(__file__).with_name("progressions.json")


def triad(chord: Chord) -> str:
    intervals = QUALITIES[chord.quality].intervals
    if intervals[1] == 3:
        return "diminished" if intervals[2] == 6 else "minor"
    return "major" if intervals[1] == 4 else "suspended"


def context(chord: Chord, following: Chord) -> str:
    """Such as "major 5 minor", for a major chord and a minor one five semitones up."""
    return f"{triad(chord)} {(following.root - chord.root) % 12} {triad(following)}"


def on_root(chord: Chord, semitones: int) -> Chord:
    root = (chord.root + semitones) % 12
    return Chord(root, chord.quality, root, chord.tensions)


@cache
def counted(table: Literal["qualities", "approaches"], between: str) -> list[tuple[tuple[Chord, ...], float]]:
    """In a `context`, the choices and their shares, written as if its first chord were on C.

    `qualities` are of that chord itself, and `approaches` are the one or two chords that come after it.
    """
    counts = _tables()[table].get(between, {})
    total = sum(counts.values())
    return [(tuple(filter(None, map(read_symbol, text.split()))), count / total) for text, count in counts.items()]


@cache
def _tables() -> dict[str, dict[str, dict[str, int]]]:
    return json.loads(TABLE.read_bytes())
