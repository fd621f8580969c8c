"""Finds where each event of a MIDI file starts and ends, as tolerantly as a player does.

mido's file reader stops at the first fault and loses the delta time of unknown meta events, so every byte-level repair
is made here. mido decodes the meta events that this module cuts out.
"""

import struct
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import mido
import numpy as np
from mido.midifiles.meta import KeySignatureError, build_meta_message

from tuneit.errors import MidiError
from tuneit.music.arrays import (
    Ints,
)

META, END_OF_TRACK, SYSEX, SYSEX_ESCAPE = 0xFF, 0x2F, 0xF0, 0xF7
SYSTEM_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}
SMPTE_RATES = (24, 25, 29, 30)
HEADER_SEARCH_BYTES = 4096  # RIFF and MacBinary wrappers put their own header first


@dataclass(frozen=True)
class Track:
    messages: Ints  # a row a channel message: tick, status, data 1, data 2
    events: list[tuple[int, Any]]  # tick, mido meta or sysex message
    end: int


@dataclass(frozen=True)
class FramedFile:
    sequential: bool
    division: int
    tracks: list[Track]
    repairs: list[str]


def frame(data: bytes) -> FramedFile:
    if not data:
        raise MidiError("the file is empty")
    header = data.find(b"MThd", 0, HEADER_SEARCH_BYTES)
    if header < 0 or len(data) < header + 14:
        raise MidiError("not a MIDI file")
    file_type, track_count, division = struct.unpack_from(">HHh", data, header + 8)
    if -(division >> 8) not in SMPTE_RATES or division & 0xFF == 0:
        division &= 0xFFFF  # some notation programs count more ticks a beat than the format has room for
    if division == 0:
        raise MidiError("not a MIDI file: its header gives no time unit")
    tracks, repairs = [], []
    for start, stop in _track_spans(data, header + 14):
        track, whole = _frame_track(data[start:stop])
        tracks.append(track)
        if not whole:
            repairs.append(f"track {len(tracks) - 1} is cut short at byte {stop}; read what is whole")
    if len(tracks) < track_count and not repairs:
        repairs.append(f"cut short at byte {len(data)}, after {len(tracks)} of {track_count} tracks")
    return FramedFile(file_type == 2, division, tracks, repairs)


def _track_spans(data: bytes, position: int) -> Iterator[tuple[int, int]]:
    """A chunk's stated length is believed only if another chunk, or the end of the file, follows it."""
    while position + 8 <= len(data) and not data.startswith(b"MThd", position):
        is_track = data.startswith(b"MTrk", position)
        stop = _stated_end(data, position)
        if not (data.startswith(b"MTrk", stop) or stop == len(data) or _is_foreign_chunk(data, stop)):
            following = data.find(b"MTrk", position + 1)
            stop = following if following >= 0 else len(data)
        if is_track:
            yield position + 8, stop
        position = stop


def _stated_end(data: bytes, chunk: int) -> int:
    return chunk + 8 + int.from_bytes(data[chunk + 4 : chunk + 8])


def _is_foreign_chunk(data: bytes, position: int) -> bool:
    return data[position : position + 4].isalnum() and _stated_end(data, position) <= len(data)


def _frame_track(data: bytes) -> tuple[Track, bool]:
    messages, events = array("q"), []
    tick = position = running = end = 0
    whole = True
    try:
        while position < len(data):
            delta = data[position]
            position += 1
            if delta > 127:
                delta, position = _variable_int(data, position - 1)
            tick += delta
            status = data[position]
            if status > 127:
                position += 1
            else:
                status = running
            if 0xC0 <= status < 0xE0:
                messages.extend((tick, status, data[position], 0))
                running, position = status, position + 1
            elif 0x80 <= status < 0xF0:
                messages.extend((tick, status, data[position], data[position + 1]))
                running, position = status, position + 2
            elif status in (META, SYSEX, SYSEX_ESCAPE):
                kind = data[position] if status == META else None
                if kind == END_OF_TRACK:
                    end = tick
                    break
                size, position = _variable_int(data, position + (status == META))
                if position + size > len(data):
                    raise IndexError
                if status != SYSEX_ESCAPE and (message := _decode(kind, data[position : position + size])):
                    events.append((tick, message))
                position += size
            else:
                # A system message, or a data byte with no status before it: neither means anything in a file.
                position += SYSTEM_DATA_BYTES.get(status, 0) if status else 1
            end = tick
    except IndexError:
        whole = False
    rows = np.frombuffer(messages, np.int64).reshape(-1, 4)
    np.minimum(rows[:, 2:], 127, out=rows[:, 2:])
    return Track(rows, events, end), whole


def _variable_int(data: bytes, position: int) -> tuple[int, int]:
    value = 0
    while True:
        byte = data[position]
        position += 1
        value = min(value << 7 | byte & 0x7F, 1 << 32)
        if byte < 128:
            return value, position


def _decode(meta_kind: int | None, payload: bytes) -> Any:
    """The mido message, or None for an event that makes no sense."""
    if meta_kind is None:
        return mido.Message("sysex", data=[min(byte, 127) for byte in payload.removesuffix(b"\xf7")])
    try:
        message = build_meta_message(meta_kind, payload)
    except (IndexError, KeyError, ValueError, KeySignatureError):
        return None
    if message.type == "set_tempo" and message.tempo == 0:
        return None
    if message.type == "time_signature" and not (0 < message.numerator <= 64 and message.denominator <= 64):
        return None
    return message
