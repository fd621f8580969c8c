"""A style: a band's instruments, and real bars of each at three levels of energy, with fills and an ending."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tuneit.analysis.lead_sheet import SWUNG, TICKS
from tuneit.music.arrays import BandNotes, PatternBars
from tuneit.music.instruments import instrument
from tuneit.styles.band_notes import ACCOMPANIMENT, BAND_NOTE, BASS, DRUMS

# What a bar is for.
QUIET, MEDIUM, FULL, FILL, ENDING = range(5)
PATTERN_BAR = np.dtype(
    [
        ("kind", "i1"),
        ("phase", "i1"),  # its place in its passage
        ("changes", "i4"),  # a bit for each beat on which a chord started, and one for the next bar line
    ]
)


class Part(NamedTuple):
    program: int
    pedal: bool = False


@dataclass(frozen=True, eq=False)
class Style:
    name: str
    bar_beats: int
    tempo: float
    offbeat: float  # where the second eighth falls
    ternary: bool  # its beats are in threes
    parts: dict[int, Part]
    bars: PatternBars = field(repr=False)
    notes: BandNotes = field(repr=False)  # in order of time, with the bars end to end
    # For the melody: [program, lowest pitch, highest pitch], best first.
    leads: list[list[int]] = field(default_factory=list)
    strict: bool = False  # the melody is put on the beat's subdivisions
    path: Path | None = None  # of a user's example

    @property
    def swings(self) -> bool:
        return self.offbeat > SWUNG and not self.ternary

    @property
    def metre(self) -> str:
        return f"{3 * self.bar_beats}/8" if self.ternary else f"{self.bar_beats}/4"

    @property
    def bar_ticks(self) -> int:
        return self.bar_beats * TICKS

    @cached_property
    def track_names(self) -> dict[int, str]:
        names = {DRUMS: "Drums", BASS: "Bass", ACCOMPANIMENT: "Accompaniment"}
        further = [instrument(part.program).family for number, part in self.parts.items() if number not in names]
        for place, (number, family) in enumerate(
            zip((n for n in self.parts if n > ACCOMPANIMENT), further, strict=True)
        ):
            namesakes = further[:place].count(family)
            names[number] = f"{family} {namesakes + 1}" if namesakes else family
        return {number: names[number] for number in self.parts}

    def __repr__(self) -> str:
        """Differs between styles that differ, which is how a rerun knows its example."""
        return f"<Style {hashlib.sha256(styles_to_json([replace(self, name='')]).encode()).hexdigest()[:16]}>"


def styles_to_json(styles: list[Style]) -> str:
    def columns(table: BandNotes | PatternBars) -> dict[str, Any]:
        kinds = {name: float if table[name].dtype.kind == "f" else int for name in table.dtype.names or ()}
        return {name: table[name].astype(kind).round(2).tolist() for name, kind in kinds.items()}

    rows = [
        {name: getattr(style, name) for name in Style.__dataclass_fields__ if name != "path"}
        | {"bars": columns(style.bars), "notes": columns(style.notes)}
        for style in styles
    ]
    return json.dumps(rows, separators=(",", ":"))


def styles_from_json(text: str | bytes) -> list[Style]:
    def table(columns: dict[str, Any], dtype: np.dtype) -> BandNotes | PatternBars:
        rows = np.zeros(len(next(iter(columns.values()))), dtype)
        for name in dtype.names or ():
            rows[name] = columns[name]
        return rows

    return [
        Style(
            **row
            | {"parts": {int(number): Part(*part) for number, part in row["parts"].items()}}
            | {"bars": table(row["bars"], PATTERN_BAR), "notes": table(row["notes"], BAND_NOTE)}
        )
        for row in json.loads(text)
    ]
