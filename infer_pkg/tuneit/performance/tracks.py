"""Sets the parts out as named tracks on the genre's instruments, beside the tracks that pass through."""

from dataclasses import replace

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.analysis.roles import BASS, CHORDS, FILL, MELODY
from tuneit.arranger.form import Form
from tuneit.errors import MidiError
from tuneit.midi.channels import on_general_midi
from tuneit.music.arrays import (
    Controls,
    Mask,
    Notes,
)
from tuneit.music.general_midi import (
    CHANNELS,
    CONTROL_CHANGE,
    DRUM_CHANNEL,
    PIANOS,
    PITCH_BEND,
    PROGRAM_CHANGE,
    SUSTAIN,
    VOLUME,
)
from tuneit.music.parts import chosen_notes
from tuneit.music.skyline import on_top
from tuneit.music.song import Song, in_order, make_controls
from tuneit.performance.conductor import conductor_events
from tuneit.performance.expression import FIXED_PITCH, has_bends, melody_expression
from tuneit.performance.feel import Feel, Timing, to_grain
from tuneit.report.text import folded

# Role to track name, the feel's name for its instrument, and channel volume.
TRACKS = {
    MELODY: ("Melody", "melody", 112),
    CHORDS: ("Accompaniment", "chords", 96),
    BASS: ("Bass", "bass", 100),
    FILL: ("Fills", "chords", 96),
}
PIANO = 0
IN_RANGE = 0.96
CHORDAL_MELODY = 0.1  # with more of its notes than this under others, a tune needs a keyboard
FINEST_INPUT = 480  # ticks a beat; coarser files are multiplied up, so that swing fits


def kept_notes(song: Song, keep: tuple[str | int, ...]) -> Mask:
    """Which of `song.notes` the user asked for."""
    return np.any([np.zeros(len(song.notes), bool), *(chosen_notes(song, wish) for wish in keep)], axis=0)


def build_song(parts: dict[int, Notes], pedal: bool, feel: Feel | None, form: Form, timing: Timing, kept: Mask) -> Song:
    source = timing.analysis.song
    passed = pass_through(timing.analysis, kept, first_track=len(TRACKS) + 1, timing=timing)
    free = [
        channel for channel in range(CHANNELS) if channel not in (DRUM_CHANNEL, *np.unique(passed.notes["channel"]))
    ]
    if len(free) < len(TRACKS):
        raise MidiError(f"{source.name}: the kept tracks leave too few MIDI channels for the arrangement")
    notes, controls, names = [passed.notes], [passed.controls], dict(passed.track_names)
    closing = np.array([_last_sound(source)])
    for track, ((role, (name, instrument, volume)), channel) in enumerate(zip(TRACKS.items(), free, strict=False), 1):
        part = parts[role].copy()
        namesakes = [number for number in passed.track_names if folded(passed.track_name(number)) == folded(name)]
        if not len(part) and (role == FILL or namesakes):
            continue
        bends = role == MELODY and has_bends(source.controls, part)
        has_chords = role == MELODY and not bends and np.sum(~on_top(part)) > CHORDAL_MELODY * len(part)
        program = _instrument(feel.instruments.get(instrument, []) if feel and not has_chords else [], part, bends)
        own = [make_controls(np.zeros(2), [PROGRAM_CHANGE, CONTROL_CHANGE], [program, VOLUME], [0, volume])]
        if role == MELODY and len(part) and program not in FIXED_PITCH:
            own.append(melody_expression(source.controls, part))
            own[-1]["time"] = timing.move(own[-1]["time"])
        if pedal and role in (CHORDS, BASS) and program in PIANOS:
            own.append(_pedalling(form, timing))
        own.append(make_controls(closing, CONTROL_CHANGE, SUSTAIN, 0))
        messages = np.concatenate(own)
        part["program"], part["channel"], part["track"] = program, channel, track
        messages["channel"], messages["track"] = channel, track
        notes.append(part)
        controls.append(messages[messages["time"] <= closing])
        names |= {track: name} | dict.fromkeys(namesakes, f"{name} (original)")
    return replace(passed, notes=in_order(np.concatenate(notes)), controls=np.concatenate(controls), track_names=names)


def pass_through(analysis: Analysis, kept: Mask, first_track: int = 1, timing: Timing | None = None) -> Song:
    """A song of the kept notes alone, with their channels' controls and the input's tempo map, markers and lyrics."""
    song = analysis.song
    events = [event for event in conductor_events(analysis, timing) if kept.any() or event[1].type != "sysex"]
    passed = on_general_midi(replace(song, notes=song.notes[kept], events=events))
    notes, controls = passed.notes, passed.controls
    numbers, notes["track"] = np.unique(notes["track"], return_inverse=True)
    notes["track"] += first_track
    track_of_channel = np.zeros(notes["channel"].max(initial=0) + 1, int)
    track_of_channel[notes["channel"]] = notes["track"]
    controls["track"] = track_of_channel[controls["channel"]]
    if timing:
        notes, controls["time"] = timing.move_notes(notes), timing.move(controls["time"])
    names = {first_track + i: song.track_names[n] for i, n in enumerate(numbers.tolist()) if n in song.track_names}
    resolution = song.ticks_per_beat * -(-FINEST_INPUT // song.ticks_per_beat)
    return Song(notes, controls, passed.events, names, resolution, song.length, song.name)


def _last_sound(song: Song) -> float:
    """Some programs take a song to end at the last note, controller or bend of a track that plays."""
    controls = song.controls[np.isin(song.controls["kind"], (CONTROL_CHANGE, PITCH_BEND))]
    playing = np.isin(*(rows["track"] * CHANNELS + rows["channel"] % CHANNELS for rows in (controls, song.notes)))
    return float(max(song.notes["end"].max(), controls["time"][playing].max(initial=0)))


def _instrument(choices: list[list[int]], notes: Notes, bends: bool) -> int:
    """The first that has the range, and can bend if the part does. A piano plays anything."""
    pitch = notes["pitch"]
    able = [
        program for program, low, high in choices if np.sum((pitch >= low) & (pitch <= high)) >= IN_RANGE * len(pitch)
    ]
    return min(able, key=lambda program: bends and program in FIXED_PITCH, default=PIANO)


def _pedalling(form: Form, timing: Timing) -> Controls:
    """Up at each new chord, bar and rest, and down again just after."""
    chart, times = timing.analysis.chart, np.maximum(to_grain(timing.analysis.grid.times[:-1]), 0)
    lifts = chart.harmony["change"] | (chart.beats["position"] == 0) | np.diff(form.resting, prepend=True)
    ups = make_controls(times[lifts], CONTROL_CHANGE, SUSTAIN, 0)
    return np.append(ups, make_controls(times[lifts & ~form.resting] + 1 / 8, CONTROL_CHANGE, SUSTAIN, 127))
