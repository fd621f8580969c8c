"""The parts are written a beat at a time. This makes them follow a chord that arrives inside a beat."""

import numpy as np

from tuneit.analysis.roles import BASS, CHORDS
from tuneit.music.arrays import Notes
from tuneit.music.piano_roll import STEPS_PER_BEAT
from tuneit.performance.feel import Timing


def follow_offbeat_changes(parts: dict[int, Notes], timing: Timing) -> dict[int, Notes]:
    beats, changes = timing.analysis.grid.times, timing.analysis.changes
    times = np.array([change.time for change in changes])
    ends = np.minimum(
        beats[np.minimum(np.searchsorted(beats, times - 1e-6), len(beats) - 1)], np.append(times[1:], np.inf)
    )
    inside = [n for n in np.flatnonzero(ends > times + 1e-6).tolist() if changes[n].chord]
    # An eighth of the chart is where the output's own subdivision puts it.
    places = timing.analysis.grid.in_beats(times)
    is_compound = timing.analysis.grid.compound[np.minimum(places.astype(int), len(beats) - 2)]
    starts = np.where(is_compound, times, timing.of_steps(places * STEPS_PER_BEAT))
    result = dict(parts)
    for n in inside:
        chord = changes[n].chord
        assert chord
        for role, allowed in ((BASS, [chord.bass]), (CHORDS, chord.pitch_classes)):
            result[role] = _moved_to(result[role], allowed, starts[n], ends[n])
    return result


def _moved_to(notes: Notes, allowed: list[int], start: float, end: float) -> Notes:
    """A note that does not fit stops at `start`, and goes on from there at the nearest pitch that does."""
    rows = np.flatnonzero((notes["start"] < end - 1e-3) & (notes["end"] > start + 1e-3))
    rows = rows[~np.isin(notes["pitch"][rows] % 12, allowed)]
    moved = notes[rows]
    moves = (np.array(allowed) - moved["pitch"][:, None] + 6) % 12 - 6
    moved["pitch"] += moves[np.arange(len(rows)), np.abs(moves).argmin(axis=1)]
    moved["start"] = np.maximum(moved["start"], start)
    notes = notes.copy()
    notes["end"][rows] = start
    notes = np.append(notes, moved)
    return notes[notes["end"] - notes["start"] > 0.04]
