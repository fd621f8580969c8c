"""Fits a song's instruments back into General MIDI's sixteen channels."""

from dataclasses import replace
from itertools import count

import numpy as np

from tuneit.midi.system import is_reset
from tuneit.music.array_tools import distinct
from tuneit.music.general_midi import CHANNELS, DRUM_CHANNEL
from tuneit.music.song import Song


def on_general_midi(song: Song) -> Song:
    """Drums go to channel 10 and every other instrument off it. Only past fifteen is a second port used.

    Of the system exclusive messages only resets remain, at the start: the rest speak of the old channels, and the
    notes already have their tuning.
    """
    notes, controls = song.notes.copy(), song.controls.copy()
    used = distinct(notes["channel"][~notes["drum"]]).tolist()
    places = {channel: channel for channel in used if channel < CHANNELS and channel != DRUM_CHANNEL}
    free = (channel for channel in count() if channel % CHANNELS != DRUM_CHANNEL and channel not in places)
    places |= {channel: next(free) for channel in used if channel not in places}
    # Of several drum channels, one sets the kit and its volume.
    kits = sorted(
        set(notes["channel"][notes["drum"]].tolist()) - set(used), key=lambda channel: channel != DRUM_CHANNEL
    )
    table = np.full(max(notes["channel"].max(initial=0), controls["channel"].max(initial=0)) + 1, -1)
    table[[*places, *kits[:1]]] = [*places.values(), *[DRUM_CHANNEL] * len(kits[:1])]
    notes["channel"] = np.where(notes["drum"], DRUM_CHANNEL, table[notes["channel"]])
    controls["channel"] = table[controls["channel"]]
    resets = {message.data: (0.0, message) for _, message in song.events_of("sysex") if is_reset(message.data)}
    events = [*resets.values(), *(event for event in song.events if event[1].type != "sysex")]
    return replace(song, notes=notes, controls=controls[controls["channel"] >= 0], events=events)
