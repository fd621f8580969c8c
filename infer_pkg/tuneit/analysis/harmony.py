"""The chords as the arranger reads them: one row a beat."""

import numpy as np

from tuneit.analysis.chroma import time_in_frames
from tuneit.music.arrays import Chroma, Harmony, Indices, Notes, Times
from tuneit.music.chords import CHORD_TONES, SCALES, Change, Chord
from tuneit.music.grid import Grid

KEY_BEATS = 33

HARMONY = np.dtype(
    [
        ("chord", "i2"),  # the row of CHORD_TONES
        ("bass", "i1"),  # pitch class
        ("scale", "i1"),  # the row of SCALES that fits the passage
        ("change", "?"),  # a chord starts here
        ("chroma", "f2", 12),  # how much each pitch class sounds in this beat
    ]
)


def chords_at(changes: list[Change], times: Times) -> list[Chord | None]:
    return [changes[row].chord if row >= 0 else None for row in _rows_at(changes, times).tolist()]


def _rows_at(changes: list[Change], times: Times) -> Indices:
    return np.searchsorted([change.time for change in changes], times + 1e-6) - 1


def harmony_by_beat(grid: Grid, notes: Notes, changes: list[Change], heard: list[Change]) -> Harmony:
    """Where `changes` overrule the `heard` chords, they stand in for the input's notes too."""
    start, end = grid.in_beats(notes["start"]), grid.in_beats(notes["end"])
    chroma = time_in_frames(start, np.maximum(end, start + 0.25), notes["pitch"] % 12, len(grid))
    ours, theirs = (_rows_at(own, grid.times[:-1]) for own in (changes, heard))
    if changes != heard:
        for beat, (own, other) in enumerate(zip(ours.tolist(), theirs.tolist(), strict=True)):
            if (chord := changes[own].chord) and chord[:4] != (heard[other].chord or ())[:4]:
                chroma[beat] = np.bincount(chord.pitch_classes, minlength=12)
    # Where there is no chord the band rests, and the one before stands in.
    latest, table = next((chord for _, chord in changes if chord), Chord(0, 0, 0)), []
    for _, chord in changes:
        latest = chord or latest
        table.append((latest.row, latest.bass))
    rows = np.array(table)[ours]

    harmony = np.zeros(len(grid), HARMONY)
    harmony["chord"], harmony["bass"] = np.transpose(rows)
    harmony["change"] = np.diff(rows, axis=0, prepend=-1).any(axis=1)
    harmony["chroma"], harmony["scale"] = chroma, _scales(chroma + 0.25 * CHORD_TONES[harmony["chord"]])
    return harmony


def _scales(evidence: Chroma) -> Indices:
    fit = np.sqrt(evidence) @ SCALES.T
    total = np.cumsum(np.pad(fit, ((KEY_BEATS // 2 + 1, KEY_BEATS // 2), (0, 0))), axis=0)
    return (total[KEY_BEATS:] - total[:-KEY_BEATS] + 4 * fit.mean(axis=0)).argmax(axis=1)
