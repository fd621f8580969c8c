"""Finds where each event of a MIDI file starts and ends, as tolerantly as a player does.

mido's file reader stops at the first fault and loses the delta time of unknown meta events, so every byte-level repair
is made here. mido decodes the meta events that this module cuts out.

Each event is first put in one shape, that of a note: a delta time, perhaps a status, and two data bytes. That has just
three bytes under 128, so numpy can then decode the whole file at once.
"""

import re
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

import mido
import numpy as np
from mido.midifiles.meta import KeySignatureError, build_meta_message

from tuneit.errors import MidiError
from tuneit.music.array_tools import joined
from tuneit.music.arrays import Ints

META, END_OF_TRACK, SYSEX, SYSEX_ESCAPE = 0xFF, 0x2F, 0xF0, 0xF7
SYSTEM_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}
SMPTE_RATES = (24, 25, 29, 30)
HEADER_SEARCH_BYTES = 4096  # RIFF and MacBinary wrappers put their own header first
LONGEST_NUMBER = 5  # bytes, which is one more than the format allows

IN_SHAPE = re.compile(rb"(?:[\x80-\xff]{0,3}[\0-\x7f][\x80-\xbf\xe0-\xef]?[\0-\x7f][\0-\x7f]){0,512}")
CLAMPED = bytes(min(byte, 127) for byte in range(256))
# What stands for an event that is no channel message, and what closes a track.
OTHER_EVENT, TRACK_END = bytes([META, 0, 0]), bytes([0, SYSEX, 0, 0])


class ChannelMessages(NamedTuple):
    tick: Ints
    status: Ints
    data1: Ints
    data2: Ints
    track: Ints


class Event(NamedTuple):
    tick: int
    track: int
    message: Any  # mido's, meta or system exclusive


class FramedFile(NamedTuple):
    """Track by track, in the file's order."""

    division: int
    messages: ChannelMessages
    events: list[Event]
    ends: Ints  # the last tick of each track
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
    spans, shaped, repairs = list(_track_spans(data, header + 14)), bytearray(), []
    others: list[Any] = []
    for track, (start, stop) in enumerate(spans):
        if not _put_in_shape(data[start:stop], shaped, others):
            repairs.append(f"track {track} is cut short at byte {stop}; read what is whole")
        shaped += TRACK_END
    if len(spans) < track_count and not repairs:
        repairs.append(f"cut short at byte {len(data)}, after {len(spans)} of {track_count} tracks")
    return FramedFile(division, *_decoded(np.frombuffer(shaped, np.uint8), others, file_type == 2), repairs)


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


def _put_in_shape(data: bytes, shaped: bytearray, others: list[Any]) -> bool:
    """Adds a track's events to `shaped`, and the meaning of each OTHER_EVENT to `others`. False if it is cut short."""
    position = size = 0  # the size is the running status's number of data bytes
    try:
        while position < len(data):
            if size == 2 and (run := IN_SHAPE.match(data, position)) and run[0]:
                shaped += run[0]
                position = run.end()
                continue
            start, position = position, _variable_int(data, position)[1]
            delta, status = data[start:position], data[position]
            if status < SYSEX and (size or status > 127):
                first = position + (status > 127)
                size = size if status < 128 else 1 if 0xC0 <= status < 0xE0 else 2
                position = first + size
                shaped += data[start:first] + bytes([data[first], data[position - 1] * (size - 1)]).translate(CLAMPED)
                continue
            message, kind = None, data[position + 1] if status == META else None
            if kind == END_OF_TRACK:
                position = len(data)
            elif status in (META, SYSEX, SYSEX_ESCAPE):
                length, first = _variable_int(data, position + 1 + (status == META))
                if (position := first + length) > len(data):
                    return False
                message = None if status == SYSEX_ESCAPE else _decode(kind, data[first:position])
            else:
                # A system message, or a data byte with no status before it: neither means anything in a file.
                position += 1 + SYSTEM_DATA_BYTES.get(status, 0)
            shaped += delta + OTHER_EVENT
            others.append(message)
    except IndexError:
        return False
    return True


def _decoded(shaped: Ints, others: list[Any], is_sequential: bool) -> tuple[ChannelMessages, list[Event], Ints]:
    delta_end, first, second = np.flatnonzero(shaped < 128).reshape(-1, 3).T.copy()
    delta, extra_bytes = shaped[delta_end].astype(np.int64), delta_end - joined(0, second + 1)[:-1]
    rows = np.flatnonzero(extra_bytes)
    for place in range(1, LONGEST_NUMBER):
        delta[rows] += (shaped[delta_end[rows] - place] & 127).astype(np.int64) << 7 * place
        rows = rows[extra_bytes[rows] > place]
    # Under a running status, the byte before the data is the delta's.
    status, tick = shaped[first - 1], np.cumsum(delta)
    lasts = np.flatnonzero(status == SYSEX)
    track = np.repeat(np.arange(len(lasts)), np.diff(lasts, prepend=-1))
    if not is_sequential:
        tick -= joined(0, tick[lasts])[track]
    rows = np.flatnonzero(status == META)
    events = [
        Event(*row) for row in zip(tick[rows].tolist(), track[rows].tolist(), others, strict=True) if row[2] is not None
    ]
    rows = np.flatnonzero(status < SYSEX)
    status = status[rows]
    status = status[np.maximum.accumulate(np.arange(len(rows)) * (status > 127))]
    return (
        ChannelMessages(tick[rows], status, shaped[first[rows]], shaped[second[rows]], track[rows]),
        events,
        tick[lasts],
    )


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
        return mido.Message("sysex", data=payload.removesuffix(b"\xf7").translate(CLAMPED), skip_checks=True)
    try:
        message = build_meta_message(meta_kind, payload)
    except (IndexError, KeyError, ValueError, KeySignatureError):
        return None
    if message.type == "set_tempo" and message.tempo == 0:
        return None
    if message.type == "time_signature" and not (0 < message.numerator <= 64 and message.denominator <= 64):
        return None
    return message
