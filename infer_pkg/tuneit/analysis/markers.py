"""Chord symbols and section names that a file has among its markers and texts."""

import re
from itertools import pairwise

import numpy as np

from tuneit.analysis.chroma import eighths
from tuneit.analysis.harmony import chords_at
from tuneit.music.array_tools import median
from tuneit.music.chord_symbols import is_no_chord, read_symbol
from tuneit.music.chords import Change
from tuneit.music.grid import Grid
from tuneit.music.song import Song, readable

TEXTS = ("marker", "text", "cue_marker", "lyrics")
WRAPPED = re.compile(r"(?i:chord\W*)?[\[(%\"]?(.+?)[\])\"]?")
REHEARSAL_MARK = re.compile(r"\[?([A-H][1-4']?)\]?|Section (.+)")
SECTION_NAME = re.compile(
    r"\W*(intro|verse|pre.?chorus|chorus|refrain|bridge|solo|interlude|outro|coda|ending)\b", re.IGNORECASE
)
FEWEST_CHORDS = 2
SHORTEST_SECTION = 12  # in quarter notes


def marked_chords(song: Song) -> tuple[list[Change], set[int]]:
    """The chords, and the ids of the events that give them, from the kind of event that has most."""
    found: tuple[list[Change], set[int]] = [], set()
    for kind in TEXTS:
        events = [(time, message, readable(message.text).strip()) for time, message in song.events_of(kind)]
        symbols = [(time, message, match[1]) for time, message, text in events if (match := WRAPPED.fullmatch(text))]
        symbols = [row for row in symbols if is_no_chord(row[2]) or read_symbol(row[2])]
        if len(symbols) < max(FEWEST_CHORDS, len(found[1])):
            continue
        # Words such as "A" and "Am" look like chords, and so do rehearsal marks.
        is_sparse = median(np.diff([time for time, _, _ in symbols])) >= SHORTEST_SECTION
        if is_sparse and all(REHEARSAL_MARK.fullmatch(text) for _, _, text in symbols):
            continue
        if len(symbols) >= 0.4 * len(events) or sum(text not in ("A", "Am", "E") for _, _, text in symbols) >= max(
            8, len(events) / 10
        ):
            by_time = {time: read_symbol(text) for time, _, text in symbols}
            found = [Change(*item) for item in by_time.items()], {id(message) for _, message, _ in symbols}
    return found


def with_marked_chords(heard: list[Change], marked: list[Change], grid: Grid) -> list[Change]:
    """Symbols hold from the first until a while after the last."""
    if not marked:
        return heard
    times = eighths(grid)[0][:-1]
    # A symbol that is typed a little early or late means the nearest eighth.
    snapped = [Change(float(times[np.abs(times - time).argmin()]), chord) for time, chord in marked]
    lasts = max(2 * max(b.time - a.time for a, b in pairwise(marked)) if len(marked) > 1 else 0, 16)
    return overlay(heard, snapped, marked[-1].time + lasts)


def overlay(under: list[Change], over: list[Change], end: float) -> list[Change]:
    """`over` from its first change until `end`, and `under` elsewhere."""
    before, after = [c for c in under if c.time < over[0].time], [c for c in under if c.time > end]
    resumed = [Change(end, chords_at(under, np.array([end]))[0])] if after else []
    merged = list(dict([*before, *over, *resumed, *after]).items())
    return [Change(*now) for n, now in enumerate(merged) if not n or now[1] != merged[n - 1][1]]


def marked_sections(song: Song, chord_events: set[int]) -> dict[float, str]:
    names = {}
    for time, message in song.events_of("marker"):
        text = readable(message.text)
        if id(message) not in chord_events and ((mark := REHEARSAL_MARK.fullmatch(text)) or SECTION_NAME.match(text)):
            names[time] = mark[1] or mark[2] if mark else text.strip("[]")
    return names if len(names) > 1 else {}
