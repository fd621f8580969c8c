"""MIDI file to song."""

from dataclasses import replace
from typing import Any

import mido
import numpy as np

from tuneit.errors import MidiError
from tuneit.midi.channels import track_ports
from tuneit.midi.framing import FramedFile, frame
from tuneit.midi.parts import find_parts
from tuneit.midi.playback import play
from tuneit.midi.system import read_setup
from tuneit.music.array_tools import joined
from tuneit.music.arrays import Ints, Times
from tuneit.music.general_midi import CHANNELS, NOTE_ON
from tuneit.music.song import DEFAULT_TEMPO, Song, make_controls

MAX_BYTES = 8_000_000
MAX_BARS = 10_000  # of 4/4
MAX_QUARTERS = 4 * MAX_BARS
MAX_TRACKS = 2_000
SONG_EVENTS = frozenset(
    {"set_tempo", "time_signature", "key_signature", "marker", "cue_marker", "lyrics", "text", "copyright", "sysex"}
)


def parse_midi(data: bytes, name: str = "song") -> Song:
    try:
        if len(data) > MAX_BYTES:
            raise MidiError(f"larger than the limit of {MAX_BYTES // 1_000_000} MB")
        if data.count(b"MTrk") > MAX_TRACKS:
            raise MidiError(f"more than the limit of {MAX_TRACKS:,} tracks")
        return replace(_song(frame(data)), name=name)
    except MidiError as error:
        raise MidiError(f"{name}: {error}") from None


def _song(file: FramedFile) -> Song:
    events = [(tick, message) for tick, _, message in file.events if message.type in SONG_EVENTS]
    events.sort(key=lambda event: event[0])
    ports, order = track_ports(file), np.argsort(file.messages.tick, kind="stable")
    tick, status, data1, data2, track = (column[order] for column in file.messages)
    messages = make_controls(_quarters(tick, file.division, events), status & 0xF0, data1, data2)
    messages["channel"], messages["track"] = (status & 0x0F) + CHANNELS * np.array(ports, int)[track], track
    if (messages["time"][messages["kind"] <= NOTE_ON] > MAX_QUARTERS).any():
        raise MidiError(f"longer than the limit of {MAX_BARS:,} bars")
    messages = messages[: np.searchsorted(messages["time"], MAX_QUARTERS, "right")]

    times = _quarters(np.array([tick for tick, _ in events]), file.division, events).tolist()
    timed = [(time, message) for time, (_, message) in zip(times, events, strict=True) if time <= MAX_QUARTERS]
    ends = _quarters(file.ends, file.division, events)
    length = float(max(ends[ends <= MAX_QUARTERS].max(initial=0), messages["time"][-1:].max(initial=0)))
    sysex = [(ports[track], message.data) for _, track, message in file.events if message.type == "sysex"]
    notes, controls = play(messages, read_setup(sysex), length)
    names: dict[int, str] = {}
    for _, number, message in file.events:
        if message.type == "track_name":
            names.setdefault(number, message.name)
    # The first track's name is the title, unless it is one player's track among others.
    if 0 in names and (len(file.ends) == 1 or not (notes["track"] == 0).any()):
        timed.insert(0, (0.0, mido.MetaMessage("track_name", name=names[0])))
    return find_parts(
        Song(notes, controls, timed, names, _resolution(file.division), length, repairs=tuple(file.repairs))
    )


def _resolution(division: int) -> int:
    """One that a header can hold, and where possible one that the file's own is a multiple of."""
    if division < 0:
        return 960
    return next((division // n for n in range(1, 8) if division % n == 0 and division // n < 2**15), division // 2)


def _quarters(ticks: Ints, division: int, events: list[tuple[int, Any]]) -> Times:
    if division > 0:
        return ticks / division
    # SMPTE ticks count real time, so the tempo events only say where the beats fall.
    frames_per_second = -(division >> 8)
    ticks_per_second = (30000 / 1001 if frames_per_second == 29 else frames_per_second) * (division & 0xFF)
    tempos = {0: DEFAULT_TEMPO} | {tick: message.tempo for tick, message in events if message.type == "set_tempo"}
    changes, rates = np.array(list(tempos)), 1e6 / np.array(list(tempos.values())) / ticks_per_second
    elapsed = joined(0, np.cumsum(np.diff(changes) * rates[:-1]))
    segment = np.searchsorted(changes, ticks, "right") - 1
    return np.round((elapsed[segment] + (ticks - changes[segment]) * rates[segment]) * 960) / 960
