"""Sets the parts out as named tracks on the style's instruments, beside the tracks that pass through."""

from dataclasses import replace

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.arranger.form import Form
from tuneit.arranger.written import ACCOMPANIMENT, BASS, DRUMS, FILLS, MELODY, TRACK_OF_ROLE, Written
from tuneit.errors import MidiError
from tuneit.midi.remapping import on_general_midi
from tuneit.music.array_tools import distinct, is_in, joined
from tuneit.music.arrays import Controls, Mask, Notes
from tuneit.music.general_midi import (
    CHANNELS,
    CONTROL_CHANGE,
    DRUM_CHANNEL,
    PAN,
    PITCH_BEND,
    PROGRAM_CHANGE,
    SUSTAIN,
    VOLUME,
)
from tuneit.music.instruments import instrument
from tuneit.music.parts import chosen_notes
from tuneit.music.skyline import on_top
from tuneit.music.song import Song, in_order, make_controls
from tuneit.music.text import folded
from tuneit.performance.balance import pans, volumes
from tuneit.performance.conductor import conductor_events
from tuneit.performance.expression import FIXED_PITCH, has_bends, melody_expression
from tuneit.performance.leads import PIANO, lead_instrument
from tuneit.performance.timing import TIME_GRAIN, Timing, to_grain
from tuneit.styles.style import Part

CHORDAL_MELODY = 0.1  # with more of its notes than this under others, a tune needs a keyboard
FINEST_INPUT = 480  # ticks a beat; coarser files are multiplied up, so that swing fits


def kept_notes(song: Song, keep: tuple[str | int, ...]) -> Mask:
    """Which of `song.notes` the user asked for."""
    return np.any([np.zeros(len(song.notes), bool), *(chosen_notes(song, wish) for wish in keep)], axis=0)


def without_parts(tracks: dict[str, Notes], written: Written, unwanted: list[str]) -> dict[str, Notes]:
    """A name means its track, and a family of instruments every chord part that it plays."""
    names = {name.casefold() for name in unwanted}
    families = {
        name: instrument(part.program).family for name, part in written.parts.items() if name not in (BASS, DRUMS)
    }
    return {name: notes for name, notes in tracks.items() if not names & {name.lower(), families.get(name, "").lower()}}


def build_song(tracks: dict[str, Notes], written: Written, kept: Mask) -> Song:
    timing, source = written.timing, written.timing.analysis.song
    passed = pass_through(timing.analysis, kept, first_track=len(tracks) + 1, timing=timing)
    free = [n for n in range(CHANNELS) if n not in (DRUM_CHANNEL, *distinct(passed.notes["channel"]))]
    if len(free) < len(tracks.keys() & TRACK_OF_ROLE.values()):
        raise MidiError(f"{source.name}: the kept tracks leave too few MIDI channels for the arrangement")
    notes, controls, names = [passed.notes], [passed.controls], dict(passed.track_names)
    closing = np.array([_last_sound(source)])
    parts = {name: _part_for(name, played, written) for name, played in tracks.items()}
    volume = volumes(tracks, parts, timing.analysis)
    pan = pans({name: part for name, part in parts.items() if len(tracks[name]) or name != FILLS})
    for track, (name, played) in enumerate(tracks.items(), 1):
        namesakes = [number for number in passed.track_names if folded(passed.track_name(number)) == folded(name)]
        is_needed = len(played) or (name in (MELODY, ACCOMPANIMENT, BASS) and not namesakes)
        if not is_needed or not (free or name == DRUMS):
            continue
        part, played = parts[name], played.compress((played["start"] < closing - 0.05) | (name == MELODY))
        played["end"] = np.maximum(np.minimum(played["end"], closing), played["start"] + 1 / TIME_GRAIN)
        played["held"] = played["end"]
        own = [
            make_controls(np.zeros(1), PROGRAM_CHANGE, part.program, 0),
            make_controls(np.zeros(2), CONTROL_CHANGE, [VOLUME, PAN], [volume[name], pan[name]]),
        ]
        if name == MELODY and len(played) and part.program not in FIXED_PITCH:
            own.append(melody_expression(source.controls, played))
            own[-1]["time"] = timing.move(own[-1]["time"])
        if part.pedal:
            own.append(_pedalling(written.form, timing))
        own.append(make_controls(closing, CONTROL_CHANGE, SUSTAIN, 0))
        messages, channel = joined(*own), DRUM_CHANNEL if name == DRUMS else free.pop(0)
        played["program"], played["drum"] = part.program, name == DRUMS
        played["channel"], played["track"] = channel, track
        messages["channel"], messages["track"] = channel, track
        notes.append(played)
        controls.append(messages[messages["time"] <= closing])
        names |= {track: name} | dict.fromkeys(namesakes, f"{name} (original)")
    return replace(passed, notes=in_order(joined(*notes)), controls=joined(*controls), track_names=names)


def _part_for(name: str, notes: Notes, written: Written) -> Part:
    if name != MELODY:
        return written.parts.get(name, Part(PIANO))
    bends = has_bends(written.timing.analysis.song.controls, notes)
    has_chords = not bends and np.sum(~on_top(notes)) > CHORDAL_MELODY * len(notes)
    return Part(lead_instrument([] if has_chords else written.leads, notes["pitch"], bends))


def pass_through(analysis: Analysis, kept: Mask, first_track: int = 1, timing: Timing | None = None) -> Song:
    """A song of the kept notes alone, with their channels' controls and the input's tempo map, markers and lyrics."""
    song = analysis.song
    events = conductor_events(analysis, timing)
    events = events if kept.any() else [event for event in events if event[1].type != "sysex"]
    passed = on_general_midi(replace(song, notes=song.notes[kept], events=events))
    notes, controls = passed.notes, passed.controls
    numbers, notes["track"] = np.unique(notes["track"], return_inverse=True)
    notes["track"] += first_track
    track_of_channel = np.zeros(notes["channel"].max(initial=0) + 1, int)
    track_of_channel[notes["channel"]] = notes["track"]
    controls["track"] = track_of_channel[controls["channel"]]
    if timing:
        notes, controls["time"] = (
            timing.move_notes(notes, with_melody=False),
            timing.move(controls["time"], with_melody=False),
        )
    names = {first_track + i: song.track_names[n] for i, n in enumerate(numbers.tolist()) if n in song.track_names}
    resolution = song.ticks_per_beat * -(-FINEST_INPUT // song.ticks_per_beat)
    return Song(notes, controls, passed.events, names, resolution, song.length, song.name)


def _last_sound(song: Song) -> float:
    """Some programs take a song to end at the last note, controller or bend of a track that plays."""
    controls = song.controls[is_in(song.controls["kind"], (CONTROL_CHANGE, PITCH_BEND))]
    playing = is_in(*(rows["track"] * CHANNELS + rows["channel"] % CHANNELS for rows in (controls, song.notes)))
    return float(max(song.notes["end"].max(), controls["time"][playing].max(initial=0)))


def _pedalling(form: Form, timing: Timing) -> Controls:
    """Up at each new chord, bar and rest, and down again just after."""
    chart, times = timing.analysis.chart, np.maximum(to_grain(timing.analysis.grid.times[:-1]), 0)
    lifts = (chart.beats["position"] == 0) | np.diff(form.resting, prepend=True)
    lifts[len(lifts) if form.ending is None else form.ending + 1 :] = False
    ups = distinct(joined(times[lifts], to_grain(np.maximum([time for time, _ in timing.analysis.changes], 0))))
    downs = ups[~form.resting[np.maximum(np.searchsorted(times, ups, "right") - 1, 0)]] + 1 / 8
    return joined(make_controls(ups, CONTROL_CHANGE, SUSTAIN, 0), make_controls(downs, CONTROL_CHANGE, SUSTAIN, 127))
