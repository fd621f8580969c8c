"""Song to MIDI file."""

import builtins
import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import mido
import numpy as np

from tuneit.music.array_tools import joined, stable_order
from tuneit.music.arrays import Controls, Ints, Notes
from tuneit.music.general_midi import CHANNELS, NOTE_OFF, NOTE_ON, PITCH_BEND, PROGRAM_CHANGE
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
            _runs(song.notes.take(notes.get(key, [])), song.controls.take(controls.get(key, [])), song.ticks_per_beat)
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
        yield _after(rest, message)


def _conductor_track(song: Song) -> mido.MidiTrack:
    track, previous = mido.MidiTrack(), 0
    for time, message in [*song.events, (song.length, mido.MetaMessage("end_of_track"))]:
        tick = max(round(time * song.ticks_per_beat), previous)
        track.append(_after(tick - previous, message))
        previous = tick
    return track


def _after(delta: int, message: Any) -> Any:
    """A plain copy is much faster than one that checks every field again."""
    message = message.copy()
    message.time = delta
    return message


@dataclass
class _Run:
    """Channel messages, already encoded. mido writes it as it does a meta event, which spares an object for each."""

    time: int  # the first one's delta
    content: builtins.bytes
    type, is_meta, is_realtime = "run", True, False

    def bytes(self) -> builtins.bytes:
        return self.content

    def copy(self) -> "_Run":
        return replace(self)


def _runs(notes: Notes, controls: Controls, ticks_per_beat: int) -> Iterator[_Run]:
    """One, unless a gap is too long for a delta time."""
    starts = np.rint(notes["start"] * ticks_per_beat)
    ends = np.maximum(np.rint(notes["end"] * ticks_per_beat), starts + 1)
    channel = notes["channel"] % CHANNELS
    # Within a tick: releases, then controls, then presses.
    ticks = joined(ends, np.rint(controls["time"] * ticks_per_beat), starts).astype(np.int64)
    status = joined(NOTE_OFF | channel, controls["kind"] | controls["channel"] % CHANNELS, NOTE_ON | channel)
    data1 = joined(notes["pitch"], controls["data1"], notes["pitch"])
    data2 = joined(np.zeros(len(notes), int), controls["data2"], notes["velocity"])
    if ((data1 | data2) >> 7).any():
        raise ValueError("a data byte is outside 0 to 127")
    order = stable_order(ticks)
    deltas = np.diff(ticks[order], prepend=0)
    for first, stop in pairwise([0, *(np.flatnonzero(deltas[1:] > LONGEST_DELTA) + 1).tolist(), len(order)]):
        rows = order[first:stop]
        yield _Run(int(deltas[first]), _encoded(deltas[first:stop], status[rows], data1[rows], data2[rows]))


def _encoded(deltas: Ints, status: Ints, data1: Ints, data2: Ints) -> bytes:
    """With running status, and without the first delta."""
    cells, is_used = np.empty((len(deltas), 7), np.uint8), np.ones((len(deltas), 7), bool)
    for column, shift in enumerate((21, 14, 7)):
        cells[:, column], is_used[:, column] = deltas >> shift & 127 | 128, deltas >> shift
    cells[:, 3], cells[:, 4], cells[:, 5], cells[:, 6] = deltas & 127, status, data1, data2
    is_used[0, :4], is_used[1:, 4] = False, status[1:] != status[:-1]
    is_used[:, 6] = (status < PROGRAM_CHANGE) | (status >= PITCH_BEND)
    return cells.compress(is_used.ravel()).tobytes()
