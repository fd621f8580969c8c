"""Song to MIDI file."""

import io
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import mido
import numpy as np

from tuneit.music.arrays import Controls, Notes
from tuneit.music.general_midi import CHANNEL_PRESSURE, CHANNELS, NOTE_OFF, NOTE_ON, PROGRAM_CHANGE
from tuneit.music.song import Song, groups

LONGEST_DELTA = 2**28 - 1
MOST_PORTS = 4096


def midi_bytes(song: Song) -> bytes:
    """A type 1 file: the song's own events on the first track, then each track that holds anything."""
    file = mido.MidiFile(type=1, ticks_per_beat=song.ticks_per_beat)
    file.tracks.append(_conductor_track(song))
    notes, controls = (
        groups(rows["track"] * MOST_PORTS + rows["channel"] // CHANNELS) for rows in (song.notes, song.controls)
    )
    has_ports = any(key % MOST_PORTS for key in notes)
    for key in sorted({*notes, *controls}):
        number, port = divmod(key, MOST_PORTS)
        track = mido.MidiTrack([mido.MetaMessage("midi_port", port=min(port, 255))] if has_ports else [])
        if number in song.track_names:
            track.append(mido.MetaMessage("track_name", name=song.track_names[number]))
        track.extend(
            _messages(song.notes[notes.get(key, [])], song.controls[controls.get(key, [])], song.ticks_per_beat)
        )
        file.tracks.append(track)
    if song.length * song.ticks_per_beat >= LONGEST_DELTA / 2:
        file.tracks = [mido.MidiTrack(_in_short_deltas(track)) for track in file.tracks]
    buffer = io.BytesIO()
    file.save(file=buffer)
    return buffer.getvalue()


def _in_short_deltas(track: mido.MidiTrack) -> Iterator[Any]:
    """Empty text events bridge a gap that one delta time cannot."""
    for message in track:
        bridges, rest = divmod(message.time, LONGEST_DELTA)
        yield from [mido.MetaMessage("text", time=LONGEST_DELTA)] * bridges
        yield message.copy(time=rest) if bridges else message


def _conductor_track(song: Song) -> mido.MidiTrack:
    track, previous = mido.MidiTrack(), 0
    for time, message in [*song.events, (song.length, mido.MetaMessage("end_of_track"))]:
        tick = max(round(time * song.ticks_per_beat), previous)
        track.append(message.copy(time=tick - previous))
        previous = tick
    return track


def _messages(notes: Notes, controls: Controls, ticks_per_beat: int) -> Iterator[Any]:
    starts = np.rint(notes["start"] * ticks_per_beat)
    ends = np.maximum(np.rint(notes["end"] * ticks_per_beat), starts + 1)
    ticks = np.rint(controls["time"] * ticks_per_beat)
    # Within a tick: releases, then controls, then presses.
    rows = np.concatenate(
        [
            np.column_stack([ends, NOTE_OFF | notes["channel"] % CHANNELS, notes["pitch"], np.zeros(len(notes))]),
            np.column_stack(
                [ticks, controls["kind"] | controls["channel"] % CHANNELS, controls["data1"], controls["data2"]]
            ),
            np.column_stack([starts, NOTE_ON | notes["channel"] % CHANNELS, notes["pitch"], notes["velocity"]]),
        ]
    ).astype(int)
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    rows[:, 0] = np.diff(rows[:, 0], prepend=0)
    return map(_message, *rows.T.tolist())


@lru_cache(maxsize=1 << 14)
def _message(delta: int, status: int, data1: int, data2: int) -> Any:
    """Building a mido message costs more than writing it, and songs repeat theirs."""
    one_byte = status & 0xF0 in (PROGRAM_CHANGE, CHANNEL_PRESSURE)
    return mido.Message.from_bytes([status, data1] if one_byte else [status, data1, data2], time=delta)
