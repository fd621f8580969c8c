"""A song as the pages' scripts read it."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.music.array_tools import is_in
from tuneit.music.arrays import Mask, Notes, Times
from tuneit.music.chord_symbols import symbol
from tuneit.music.general_midi import BASSES
from tuneit.music.parts import is_percussion, part_names
from tuneit.music.song import Song
from tuneit.music.text import printable
from tuneit.report.assemble import playable

OUR_ROLES = {"Accompaniment": "chords", "Bass": "bass", "Fills": "fills"}


def our_melody(song: Song) -> Mask | None:
    """Which pitched notes are on the Melody track, if the song is laid out as a transfer is."""
    if not {"Accompaniment", "Bass"} <= set(song.track_names.values()):
        return None
    return is_in(song.pitched["track"], [track for track, name in song.track_names.items() if name == "Melody"])


def song_data(song: Song, is_melody: Mask, analysis: Analysis, bars: Times, side: str) -> dict[str, Any]:
    """The notes within `bars`, with the melody as a part of its own, and the analysis's chords and sections."""
    part = song.notes["part"].copy()
    part[np.flatnonzero(song.is_pitched)[is_melody]] = -1
    is_shown = (
        (song.is_pitched | is_percussion(song.notes)) & (song.notes["end"] > bars[0]) & (song.notes["start"] < bars[-1])
    )
    notes, names = song.notes[is_shown], part_names(song)
    numbers, firsts, part = np.unique(part[is_shown], return_index=True, return_inverse=True)

    def described(number: int, note: Notes) -> dict[str, str]:
        if number < 0:
            return {"name": "Melody", "role": "melody"}
        role = "drums" if is_percussion(note) else "bass" if int(note["program"]) in BASSES else ""
        name = "Melody's other notes" if names[number] == "Melody" else names[number]
        return {"name": printable(name), "role": role or OUR_ROLES.get(name, "")}

    def labels(times: Sequence[float], texts: Iterable[str]) -> dict[str, list[Any]]:
        return {"seconds": song.seconds(np.maximum(times, 0)).round(4).tolist(), "names": list(map(printable, texts))}

    return {
        "name": printable(Path(song.name).name),
        "side": printable(side),
        "parts": [described(number, notes[first]) for number, first in zip(numbers.tolist(), firsts, strict=True)],
        "notes": playable(song, notes) | {"part": part.tolist()},
        "bars": song.seconds(bars).round(4).tolist(),
        "chords": labels(
            [time for time, _ in analysis.changes], (symbol(c, analysis.key) for _, c in analysis.changes)
        ),
        "sections": labels(analysis.grid.bar_lines[list(analysis.sections)].tolist(), analysis.sections.values()),
    }
