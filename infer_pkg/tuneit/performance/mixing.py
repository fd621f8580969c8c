"""Puts old and new notes together by strength, and sets their lengths and loudness."""

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.arranger.form import Form
from tuneit.arranger.written import ACCOMPANIMENT, BASS, DRUMS, FILLS, MELODY, TRACK_OF_ROLE, Written
from tuneit.music.array_tools import distinct, joined, median
from tuneit.music.arrays import Floats, Indices, Mask, Notes
from tuneit.music.general_midi import CONTROL_CHANGE, VOLUME
from tuneit.music.skyline import CHORD_SPREAD
from tuneit.music.song import value_at
from tuneit.performance.phrasing import (
    articulated,
    band_shape,
    metric_accents,
    next_onsets,
    room_for_shape,
    section_loudness,
    tune_shape,
)
from tuneit.performance.timing import TIME_GRAIN

MELODY_VELOCITY = 88  # a quieter tune is raised to this on average
LOUDNESS = {MELODY: 1.0, FILLS: 0.8, ACCOMPANIMENT: 0.68, BASS: 0.82, DRUMS: 0.72}
FURTHER_PARTS = 0.58
WIDEST_ACCENTS = 0.22  # the spread of a pitched part's velocities, as a share of their mean
# A band with a drummer narrows the input's dynamics to this spread of log velocity, but keeps that share of them.
WITH_DRUMS, LEAST_KEPT = 0.05, 0.45
BASS_HEAD_START = 1.4
BLOCK_BARS = 4
OPENING = 16  # beats, which an intro is no louder than
SMOOTHING = np.array([1, 2, 3, 4, 3, 2, 1])


def mix(written: Written, strength: float, passed_through: Mask) -> dict[str, Notes]:
    """The notes of each track. `passed_through` marks the pitched notes that reach the output some other way."""
    timing, analysis = written.timing, written.timing.analysis
    roles, old = analysis.chart.notes["role"], timing.move_notes(analysis.song.pitched)
    gain = _fader(analysis)
    if DRUMS in written.notes:
        spread = np.log(_dynamics(analysis, old["velocity"].astype(float))).std()
        kept = np.clip(WITH_DRUMS / max(spread, 1e-3), LEAST_KEPT, 1)
        gain *= (old["velocity"] / old["velocity"].mean()) ** (strength * (kept - 1))
    tune = (old["velocity"] * gain)[analysis.is_melody if analysis.is_melody.any() else roles >= 0]
    lift = max(MELODY_VELOCITY / tune.mean(), 1)
    level = _dynamics(analysis, old["velocity"] * gain) * tune.mean() * lift
    # The input's own dynamics come first, and the form adds to them.
    sections = section_loudness(written.form, analysis.chart.bar) ** strength
    level *= sections * band_shape(written.form, analysis) ** strength
    turn = _turns(written.form)[analysis.chart.bar]
    role_of = {name: role for role, name in TRACK_OF_ROLE.items()}

    def beat_of(notes: Notes) -> Indices:
        return np.minimum(analysis.grid.in_beats(notes["start"] + CHORD_SPREAD).astype(int), len(level) - 1)

    tracks = {}
    for name in dict.fromkeys([*role_of, *written.notes]):
        own, loudness = (roles == role_of.get(name, -1)) & ~passed_through, LOUDNESS.get(name, FURTHER_PARTS)
        notes = _with_pedal(old.compress(own), is_line=name != ACCOMPANIMENT)
        velocity = notes["velocity"] * gain[own] * lift
        if name == MELODY and len(notes):
            velocity *= (tune_shape(notes, analysis, written.detached) * np.sqrt(sections[beat_of(notes)])) ** strength
            notes = articulated(notes, analysis, written.detached) if strength == 1 else notes
        elif len(notes):
            velocity *= loudness * level[beat_of(notes)].mean() / velocity.mean()
        if name in written.notes or name in (ACCOMPANIMENT, BASS):
            # Drums that came and went every four bars would be no use, so they play throughout, and more softly.
            is_new = turn < (1 if name == DRUMS else strength * (BASS_HEAD_START if name == BASS else 1))
            loudness *= 0.5 + strength / 2 if name == DRUMS else 1
            new = written.notes.get(name, notes[:0])
            # A pickup's beat may begin before the file does.
            new = new.compress(is_new[beat_of(new)] & (new["end"] > CHORD_SPREAD))
            new["start"] = np.maximum(new["start"], 0)
            stays = ~is_new[beat_of(notes)]
            notes = joined(notes[stays], new)
            velocity = joined(velocity[stays], loudness * level[beat_of(new)] * _accents(new, name == DRUMS, analysis))
        notes["velocity"] = np.clip(np.rint(velocity), 1, 127 if name == MELODY else 112)
        tracks[name] = _without_overlaps(notes)
    return tracks


def _accents(notes: Notes, is_drums: bool, analysis: Analysis) -> Floats:
    """The patterns' own velocities against their mean, and the metre's where they have none.

    Ghost notes on a drum keep all their contrast.
    """
    if not len(notes):
        return np.zeros(0)
    accents = notes["velocity"] / notes["velocity"].mean() - 1 + metric_accents(notes, analysis) * room_for_shape(notes)
    return 1 + accents * (1 if is_drums else WIDEST_ACCENTS / max(accents.std(), WIDEST_ACCENTS))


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
    for channel in set(volumes["channel"].tolist()) & set(distinct(notes["channel"]).tolist()):
        own, moves = notes["channel"] == channel, volumes[volumes["channel"] == channel]
        volume = value_at(moves["time"], moves["data2"], notes["start"][own] + 0.25, 100) + 1
        gain[own] = np.clip(volume / median(volume), 0.3, 1.3)
    return gain


def _dynamics(analysis: Analysis, velocity: Floats) -> Floats:
    """The input's loudness around each beat, against its average."""
    beat, beats, reach = analysis.chart.notes["step"] // 4, len(analysis.grid), len(SMOOTHING) // 2
    total, count = (np.convolve(np.bincount(beat, w, beats), SMOOTHING)[reach:-reach] for w in (velocity, None))
    played = np.flatnonzero(count)
    loudness = total[played] / count[played]
    return np.interp(np.arange(beats), played, loudness, left=loudness[:OPENING].min()) / velocity.mean()


def _with_pedal(notes: Notes, is_line: bool) -> Notes:
    """Write the pedal into the lengths. In a line, it holds a note only until the next."""
    notes["end"] = np.maximum(notes["end"], np.minimum(notes["held"], next_onsets(notes) if is_line else np.inf))
    return notes


def _without_overlaps(notes: Notes) -> Notes:
    """One channel can hold each pitch once: doubled notes merge, and a note ends when it is struck again."""
    notes["end"] = np.where(notes["end"] > notes["start"], notes["end"], notes["start"] + 1 / TIME_GRAIN)
    notes = notes.take(np.lexsort((-notes["end"], notes["start"], notes["pitch"])))
    is_twin = (np.diff(notes["pitch"], prepend=-1) == 0) & (np.diff(notes["start"], prepend=-1) < 1 / TIME_GRAIN)
    notes = notes.compress(~is_twin)
    again = np.flatnonzero(np.diff(notes["pitch"]) == 0)
    notes["end"][again] = np.minimum(notes["end"][again], notes["start"][again + 1])
    notes["held"] = notes["end"]
    return notes.take(np.argsort(notes["start"], kind="stable"))
