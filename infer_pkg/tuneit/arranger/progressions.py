"""What jazz charts do between two chords: a table that tuneit_train.styles.progressions counts."""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from tuneit.music.chord_symbols import read_symbol
from tuneit.music.chords import QUALITIES, Chord

TABLE = "progressions.json"


class Progressions(NamedTuple):
    """By `context`, the choices and their shares. They are written as if the first chord were on C."""

    qualities: dict[str, list[tuple[tuple[Chord, ...], float]]]  # of the first chord itself
    approaches: dict[str, list[tuple[tuple[Chord, ...], float]]]  # the one or two chords that come between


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
def progressions() -> Progressions:
    def choices(counts: dict[str, int]) -> list[tuple[tuple[Chord, ...], float]]:
        total = sum(counts.values())
        return [(tuple(filter(None, map(read_symbol, text.split()))), count / total) for text, count in counts.items()]

    tables = json.loads(files("tuneit.arranger").joinpath(TABLE).read_bytes())
    return Progressions(
        **{name: {key: choices(counts) for key, counts in table.items()} for name, table in tables.items()}
    )
