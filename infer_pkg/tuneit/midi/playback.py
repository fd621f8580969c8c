"""Channel messages to the notes that a synthesiser would play."""

from typing import Any

import numpy as np

from tuneit.music.arrays import (
    Controls,
    Notes,
)
from tuneit.music.general_midi import CONTROL_CHANGE, DRUM_CHANNEL, NOTE_ON, PROGRAM_CHANGE, SUSTAIN
from tuneit.music.song import in_order, make_notes, value_at

BANK_SELECT, ALL_SOUND_OFF, ALL_NOTES_OFF = 0, 120, 123
GM2_DRUM_BANK, XG_DRUM_BANKS = 120, (126, 127)
ROLAND, YAMAHA = 0x41, 0x43
SHORTEST_NOTE = 1 / 24
LONGEST_UNRELEASED, LONGEST_OVERLAP = 8.0, 32.0


def play(messages: Controls, sysex: list[Any], length: float) -> tuple[Notes, Controls]:
    """Split time-ordered channel messages into notes and controls."""
    is_key = messages["kind"] <= NOTE_ON
    notes, controls = _pair(messages[is_key]), messages[~is_key]
    drum_channels, drum_banks = _drum_setup(sysex)
    for channel in np.flatnonzero(np.bincount(notes["channel"])):
        own, part = controls[controls["channel"] == channel], notes[notes["channel"] == channel]
        programs, changes = own[own["kind"] == PROGRAM_CHANGE], own[own["kind"] == CONTROL_CHANGE]
        part["program"] = value_at(programs["time"], programs["data1"], part["start"], 0)
        banks = changes[changes["data1"] == BANK_SELECT]
        bank = value_at(banks["time"], banks["data2"], part["start"], 0)
        part["drum"] = (channel in drum_channels) | np.isin(bank, drum_banks)
        _release(part, changes, length)
        notes[notes["channel"] == channel] = part
    return in_order(notes), controls


def _pair(keys: Controls) -> Notes:
    """Pair presses and releases of one key first in, first out. A note that is never released ends at infinity."""
    key = keys["channel"].astype(np.int64) * 128 + keys["data1"]
    order = np.argsort(key, kind="stable")
    keys, key = keys[order], key[order]
    is_on = (keys["kind"] == NOTE_ON) & (keys["data2"] > 0)
    ends = []
    bounds = np.flatnonzero(np.diff(key, prepend=-1, append=-1))
    for first, stop in zip(bounds[:-1].tolist(), bounds[1:].tolist(), strict=True):
        on, times = is_on[first:stop], keys["time"][first:stop]
        depth = np.cumsum(2 * on - 1)
        if depth.min() < 0:
            stray = np.diff(np.minimum.accumulate(np.minimum(depth, 0)), prepend=0) < 0
            on, times = on[~stray], times[~stray]
        releases = times[~on]
        following = np.append(releases, np.inf)[np.cumsum(~on)[on]]
        # With a release missing, or put off to the end of the file, a queue would drag every later note out.
        is_queue = len(releases) == len(following) and not (releases - following > LONGEST_OVERLAP).any()
        ends.append(releases if is_queue else following)
    presses = keys[is_on]
    presses = presses[np.lexsort((presses["data2"], presses["time"], key[is_on]))]
    notes = make_notes(presses["time"], np.concatenate([np.zeros(0), *ends]), presses["data1"], presses["data2"])
    notes["channel"], notes["track"] = presses["channel"], presses["track"]
    return notes


def _release(part: Notes, changes: Controls, length: float) -> None:
    """Give one channel's notes their ends, with and without the pedal."""
    panics = changes["time"][(changes["data1"] == ALL_SOUND_OFF) | (changes["data1"] == ALL_NOTES_OFF)]
    next_panic = np.append(panics, length)[np.searchsorted(panics, part["start"], "right")]
    end = np.where(np.isinf(part["end"]), np.minimum(next_panic, part["start"] + LONGEST_UNRELEASED), part["end"])
    part["end"] = end = np.where(end > part["start"], end, part["start"] + SHORTEST_NOTE)
    pedal = changes[changes["data1"] == SUSTAIN]
    lifts = pedal["time"][pedal["data2"] < 64]
    is_down = value_at(pedal["time"], pedal["data2"], end, 0) >= 64
    next_lift = np.append(lifts, length)[np.searchsorted(lifts, end)]
    part["held"] = np.where(is_down, np.clip(next_lift, end, end + LONGEST_UNRELEASED), end)


def _drum_setup(sysex: list[Any]) -> tuple[set[int], tuple[int, ...]]:
    """The channels and banks that play drums, after the file's GS and XG messages."""
    channels, makers = {DRUM_CHANNEL}, set()
    for data in (message.data for message in sysex if len(message.data) >= 7):
        makers.add(data[0])
        if (
            data[0] == ROLAND
            and len(data) > 7
            and data[2:5] == (0x42, 0x12, 0x40)
            and (data[5] >> 4, data[6]) == (1, 21)
        ):
            part = data[5] & 0x0F  # GS counts the drum part first
            channel, drums = (DRUM_CHANNEL if part == 0 else part - (part <= DRUM_CHANNEL)), data[7]
        elif data[0] == YAMAHA and data[2:4] == (0x4C, 0x08) and data[5] == 0x07:
            channel, drums = data[4], data[6]
        else:
            continue
        (channels.add if drums else channels.discard)(channel)
    # To a GS synthesiser the XG drum banks are ordinary instruments.
    return channels, (GM2_DRUM_BANK, *(XG_DRUM_BANKS if YAMAHA in makers else ()))
