"""Moves an analysed song in time: later, to make room before it, or onto a grid that a DAW can show."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.analysis.pulse import on_grid, recounted
from tuneit.music.array_tools import joined
from tuneit.music.arrays import Times
from tuneit.music.chords import Change
from tuneit.music.grid import Grid, Signatures
from tuneit.music.song import Song
from tuneit.performance.tempo import with_tempos
from tuneit.performance.timing import TIME_GRAIN, to_grain

Warp = Callable[[Times], Times]
WORDS = ("lyrics", "text", "marker", "cue_marker")


def warped(song: Song, warp: Warp, setup_until: float = 0.0) -> Song:
    """Instruments, tempo and the like that are set by `setup_until` stay where they are."""

    def moved(times: Times) -> Times:
        return np.maximum(warp(times), 0)

    notes, controls = song.notes.copy(), song.controls.copy()
    notes["start"] = moved(notes["start"])
    for edge in ("end", "held"):
        notes[edge] = np.maximum(moved(notes[edge]), notes["start"] + 1 / TIME_GRAIN)
    controls["time"] = np.where(controls["time"] <= setup_until, controls["time"], moved(controls["time"]))
    later = moved(np.array([time for time, _ in song.events])).tolist()
    events = [
        (new if time > setup_until or message.type in WORDS else time, message)
        for (time, message), new in zip(song.events, later, strict=True)
    ]
    events.sort(key=lambda event: event[0])
    return replace(song, notes=notes, controls=controls, events=events, length=float(moved(np.array(song.length))))


def on_regular_grid(analysis: Analysis) -> Analysis:
    """With each beat on the file's own sixteenths. A free-time performance gets its rubato as a tempo map."""
    grid = analysis.grid
    if not grid.free_time:
        lag = float(grid.times[0] - np.rint(4 * grid.times[0]) / 4)
        signatures = {time - lag: metre for time, metre in (analysis.bars.signatures or {}).items()}
        if abs(lag) < 1e-6:
            return analysis
        return _moved(analysis, lambda times: times - lag, replace(grid, times=grid.times - lag), signatures or None)

    # A tracker that is in doubt may count half as fast as a player would.
    analysis = analysis if grid.compound[0] else recounted(analysis)
    grid = analysis.grid
    beat = 1.5 if grid.compound[0] else 1.0
    times = beat * (grid.position[0] + np.arange(len(grid) + 1.0))
    # Whatever lies outside the tracked beats keeps its distance from them.
    before, after = (np.concatenate([[own[0] - 1e6], own, [own[-1] + 1e6]]) for own in (grid.times, times))
    regular = replace(grid, times=times, free_time=False)
    moved = _moved(analysis, lambda old: to_grain(np.interp(old, before, after)), regular, _signatures(regular, beat))
    seconds = np.diff(analysis.song.seconds(grid.times))
    return with_tempos(moved, times[:-1], 60 * beat / np.maximum(seconds, 1e-3))


def _signatures(grid: Grid, beat: float) -> Signatures:
    """One for each change in the length of a bar."""
    lines = joined(0, grid.bar_lines[1:-1])
    counts = np.rint(joined(np.diff(lines) / beat, grid.bar_beats[-1])).astype(int)
    changes = np.flatnonzero(np.diff(counts, prepend=0))
    return {float(lines[n]): (int(counts[n]), 4) if beat == 1 else (3 * int(counts[n]), 8) for n in changes}


def _moved(analysis: Analysis, warp: Warp, grid: Grid, signatures: Signatures | None) -> Analysis:
    times = warp(np.array([time for time, _ in analysis.changes])).tolist()
    changes = [Change(time, chord) for time, (_, chord) in zip(times, analysis.changes, strict=True)]
    bars = replace(analysis.bars, grid=grid, signatures=signatures)
    return on_grid(replace(analysis, song=warped(analysis.song, warp), bars=bars, changes=changes), grid)
