"""Puts old and new notes together by strength, and sets their lengths and loudness."""

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.analysis.roles import BASS, CHORDS, FILL, MELODY
from tuneit.arranger.form import Form
from tuneit.arranger.generators import Parts
from tuneit.music.arrays import (
    Floats,
    Indices,
    Mask,
    Notes,
)
from tuneit.music.general_midi import CONTROL_CHANGE, VOLUME
from tuneit.music.skyline import CHORD_SPREAD
from tuneit.music.song import value_at
from tuneit.performance.feel import TIME_GRAIN, Timing

MELODY_VELOCITY = 88  # a quieter tune is raised to this on average
LOUDNESS = {MELODY: 1.0, FILL: 0.8, CHORDS: 0.68, BASS: 0.8}
BASS_HEAD_START = 1.4
BLOCK_BARS = 4
SMOOTHING = np.array([1, 2, 3, 4, 3, 2, 1])


def mix(form: Form, timing: Timing, written: Parts, strength: float, passed_through: Mask) -> dict[int, Notes]:
    """The notes of each role. `passed_through` marks the pitched notes that reach the output some other way."""
    analysis = timing.analysis
    roles, old = analysis.chart.notes["role"], timing.move_notes(analysis.song.pitched)
    gain = _fader(analysis)
    tune = (old["velocity"] * gain)[roles == MELODY if (roles == MELODY).any() else roles >= 0]
    lift = max(MELODY_VELOCITY / tune.mean(), 1)
    level = _dynamics(analysis, old["velocity"] * gain) * tune.mean() * lift
    turn = _turns(form)[analysis.chart.bar]

    def beat_of(notes: Notes) -> Indices:
        return np.minimum(analysis.grid.in_beats(notes["start"] + CHORD_SPREAD).astype(int), len(level) - 1)

    parts = {}
    for role, loudness in LOUDNESS.items():
        own = (roles == role) & ~passed_through
        notes = _with_pedal(old[own], is_line=role != CHORDS)
        velocity = notes["velocity"] * gain[own] * lift
        if role != MELODY and len(notes):
            velocity *= loudness * level[beat_of(notes)].mean() / velocity.mean()
        if role in written.notes:
            is_new = turn < strength * (BASS_HEAD_START if role == BASS else 1)
            new = written.notes[role][is_new[beat_of(written.notes[role])]]
            # A pickup's beat may begin before the file does.
            new = new[new["end"] > CHORD_SPREAD]
            new["start"] = np.maximum(new["start"], 0)
            stays = ~is_new[beat_of(notes)]
            notes = np.concatenate([notes[stays], new])
            velocity = np.append(velocity[stays], loudness * level[beat_of(new)] + new["velocity"])
        notes["velocity"] = np.clip(np.rint(velocity), 1, 127 if role == MELODY else 112)
        parts[role] = _without_overlaps(notes)
    return parts


def _turns(form: Form) -> Floats:
    """The strength at which each bar is rewritten: in evenly spread blocks, and repeats with their originals."""
    blocks, block = np.unique(form.origin // BLOCK_BARS, return_inverse=True)
    golden = np.arange(len(blocks)) * 0.618034 % 1
    return ((golden.argsort().argsort() + 0.5) / len(blocks))[block]


def _fader(analysis: Analysis) -> Floats:
    """For each note, its channel's volume against that channel's usual one, which carries swells and fade-outs."""
    notes, controls = analysis.song.pitched, analysis.song.controls
    volumes = controls[(controls["kind"] == CONTROL_CHANGE) & (controls["data1"] == VOLUME)]
    gain = np.ones(len(notes))
    for channel in np.intersect1d(volumes["channel"], notes["channel"]):
        own, moves = notes["channel"] == channel, volumes[volumes["channel"] == channel]
        volume = value_at(moves["time"], moves["data2"], notes["start"][own] + 0.25, 100) + 1
        gain[own] = np.clip(volume / np.median(volume), 0.3, 1.3)
    return gain


def _dynamics(analysis: Analysis, velocity: Floats) -> Floats:
    """The input's loudness around each beat, against its average."""
    beat, beats, reach = analysis.chart.notes["step"] // 4, len(analysis.grid), len(SMOOTHING) // 2
    total, count = (np.convolve(np.bincount(beat, w, beats), SMOOTHING)[reach:-reach] for w in (velocity, None))
    played = np.flatnonzero(count)
    return np.interp(np.arange(beats), played, total[played] / count[played]) / velocity.mean()


def _with_pedal(notes: Notes, is_line: bool) -> Notes:
    """Write the pedal into the lengths. In a line, it holds a note only until the next."""
    following = np.append(notes["start"], np.inf)[np.searchsorted(notes["start"], notes["start"] + CHORD_SPREAD)]
    notes["end"] = np.maximum(notes["end"], np.minimum(notes["held"], following if is_line else np.inf))
    return notes


def _without_overlaps(notes: Notes) -> Notes:
    """One channel can hold each pitch once: doubled notes merge, and a note ends when it is struck again."""
    notes["end"] = np.where(notes["end"] > notes["start"], notes["end"], notes["start"] + 1 / TIME_GRAIN)
    notes = notes[np.lexsort((-notes["end"], notes["start"], notes["pitch"]))]
    is_twin = (np.diff(notes["pitch"], prepend=-1) == 0) & (np.diff(notes["start"], prepend=-1) < 1 / TIME_GRAIN)
    notes = notes[~is_twin]
    again = np.flatnonzero(np.diff(notes["pitch"]) == 0)
    notes["end"][again] = np.minimum(notes["end"][again], notes["start"][again + 1])
    notes["held"] = notes["end"]
    return notes[np.argsort(notes["start"], kind="stable")]
