"""Gives each instrument of a file a channel of its own."""

from itertools import count

import numpy as np

from tuneit.midi.framing import FramedFile
from tuneit.midi.tuning import registered_parameters
from tuneit.music.array_tools import distinct
from tuneit.music.arrays import Controls, Notes
from tuneit.music.general_midi import CHANNELS, DRUM_CHANNEL, NOTE_ON, PROGRAM_CHANGE, RPN_LOW
from tuneit.music.skyline import share_in_chords
from tuneit.music.song import controller, groups

PORT_EVENTS = ("midi_port", "device_name")
MPE_ZONE = 6  # the registered parameter that sets one up
FEWEST_IN_ROTATION = 5


def track_ports(file: FramedFile) -> list[int]:
    """Numbers the ports on which notes are played, from 0. A track that names no port is on port 0."""
    named = {track: bytes(own.bytes()[3:]) for _, track, own in reversed(file.events) if own.type in PORT_EVENTS}
    names = [named.get(track, b"\0") for track in range(len(file.ends))]
    presses = np.bincount(file.messages.track, file.messages.status & 0xF0 == NOTE_ON)
    playing = {names[track] for track in np.flatnonzero(presses).tolist()}
    numbers = {name: number for number, name in enumerate(sorted(playing))}
    return [numbers.get(name, 0) for name in names]


def separate_instruments(messages: Controls) -> None:
    """A DAW puts every track on channel 1. Those that choose another program there move to ports of their own."""
    spare_ports = count(messages["channel"].max(initial=0) // CHANNELS + 1)
    presses, programs = (messages.compress(messages["kind"] == kind) for kind in (NOTE_ON, PROGRAM_CHANGE))
    playing = set(distinct(presses["track"].astype(np.int64) << 32 | presses["channel"]).tolist())
    chosen = {
        (track, channel): program for track, channel, program in programs[["track", "channel", "data1"]][::-1].tolist()
    }
    first: dict[int, int] = {}
    for (track, channel), program in sorted(chosen.items()):
        if (
            track << 32 | channel in playing
            and first.setdefault(channel, program) != program
            and channel % CHANNELS != DRUM_CHANNEL
        ):
            own = (messages["track"] == track) & (messages["channel"] == channel)
            messages["channel"][own] = CHANNELS * next(spare_ports) + channel % CHANNELS


def mpe_zones(messages: Controls) -> dict[int, list[int]]:
    """The member channels of each MPE zone that the file declares, by its master channel."""
    zones = {}
    selectors = controller(messages, RPN_LOW)
    for master in distinct(selectors["channel"][selectors["data2"] == MPE_ZONE]).tolist():
        sizes = registered_parameters(messages[messages["channel"] == master])[MPE_ZONE]["data2"]
        if len(sizes) and master % CHANNELS in (0, CHANNELS - 1):
            step = -1 if master % CHANNELS else 1
            zones[master] = [master + step * n for n in range(1, min(sizes.max(), CHANNELS - 1) + 1)]
    return zones


def takes_turns(notes: Notes) -> bool:
    """Whether the channels are one instrument's, handed out a note at a time as an MPE controller does."""
    by_channel = [notes[rows] for rows in groups(notes["channel"]).values()]
    if len(by_channel) < FEWEST_IN_ROTATION or np.mean(np.diff(notes["channel"]) == 0) > 0.1:
        return False
    registers = np.std([own["pitch"].mean() for own in by_channel])
    return max(map(share_in_chords, by_channel)) < 0.02 and bool(registers <= 0.7 * notes["pitch"].std())
