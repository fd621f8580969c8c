"""Channel messages to the notes that a synthesiser would play."""

import numpy as np

from tuneit.midi.channels import mpe_zones, separate_instruments
from tuneit.midi.system import Setup
from tuneit.midi.tuning import bend_range, resolve_tuning
from tuneit.music.array_tools import is_in, joined, stable_order
from tuneit.music.arrays import Controls, Indices, Mask, Notes, Times
from tuneit.music.general_midi import (
    ALL_NOTES_OFF,
    ALL_SOUND_OFF,
    BANK_SELECT,
    CONTROL_CHANGE,
    EXPRESSION,
    MODULATION,
    NOTE_ON,
    PITCH_BEND,
    PROGRAM_CHANGE,
    RESET_CONTROLLERS,
    SUSTAIN,
    USUAL_BEND_RANGE,
    VOLUME,
)
from tuneit.music.song import controller, groups, in_order, make_notes, value_at

SHORTEST_NOTE = 1 / 24
LONGEST_UNRELEASED, LONGEST_OVERLAP = 8.0, 32.0
MPE_BEND_RANGE = 48
INAUDIBLE = 2  # of volume or expression
# What "reset all controllers" stands for: kind, data 1, data 2.
RESET = [
    (CONTROL_CHANGE, MODULATION, 0),
    (CONTROL_CHANGE, EXPRESSION, 127),
    (CONTROL_CHANGE, SUSTAIN, 0),
    (PITCH_BEND, 0, 64),
]


def play(messages: Controls, setup: Setup, length: float) -> tuple[Notes, Controls]:
    """Split time-ordered channel messages into notes, at their sounding pitches, and controls."""
    separate_instruments(messages)
    is_key = messages["kind"] <= NOTE_ON
    notes, controls = _pair(messages.compress(is_key)), _with_resets_spelled_out(messages.compress(~is_key))
    ranges: dict[int, int] = {}
    for master, members in mpe_zones(controls).items():
        ranges |= dict.fromkeys(members, bend_range(controls[is_in(controls["channel"], members)], MPE_BEND_RANGE))
        setup.drums |= dict.fromkeys(members, False)
        controls = _shared_with(members, master, controls)
    notes = notes.take(np.argsort(notes["start"], kind="stable"))
    by_channel, played, kept = groups(controls["channel"]), [notes[:0]], [controls[:0]]
    for channel, rows in groups(notes["channel"]).items():
        part, own = notes.take(rows), controls.take(by_channel.get(channel, []))
        programs, banks = own[own["kind"] == PROGRAM_CHANGE], controller(own, BANK_SELECT)
        part["program"] = value_at(programs["time"], programs["data1"], part["start"], 0)
        bank = value_at(banks["time"], banks["data2"], part["start"], 0)
        part["drum"] = setup.has_drums(channel) or (len(banks) and is_in(bank, setup.drum_banks))
        _release(part, own.compress(own["kind"] == CONTROL_CHANGE), length)
        part["muted"] = _is_silenced(part, controller(own, VOLUME)) | _is_silenced(part, controller(own, EXPRESSION))
        if not part["drum"].all():
            shift, own = resolve_tuning(part, own, ranges.get(channel, USUAL_BEND_RANGE))
            part["pitch"] = np.clip(part["pitch"] + ~part["drum"] * (shift + setup.shift(channel)), 0, 127)
        played.append(part)
        kept.append(own)
    controls = joined(*kept)
    return in_order(joined(*played)), controls.take(np.argsort(controls["time"], kind="stable"))


def _with_resets_spelled_out(controls: Controls) -> Controls:
    is_reset = (controls["kind"] == CONTROL_CHANGE) & (controls["data1"] == RESET_CONTROLLERS)
    if not is_reset.any():
        return controls
    copies = np.where(is_reset, len(RESET), 1)
    controls, places = np.repeat(controls, copies), np.repeat(is_reset, copies)
    for column, values in zip(("kind", "data1", "data2"), zip(*RESET, strict=True), strict=True):
        controls[column][places] = np.tile(values, is_reset.sum())
    return controls


def _shared_with(members: list[int], master: int, controls: Controls) -> Controls:
    """An MPE zone takes its program, volume and pedal from its master channel."""
    own = controls[controls["channel"] == master]
    shared = np.concatenate([own[own["kind"] == PROGRAM_CHANGE], controller(own, VOLUME), controller(own, SUSTAIN)])
    copies = np.tile(shared, len(members))
    copies["channel"] = np.repeat(members, len(shared))
    controls = joined(controls, copies)
    return controls[np.argsort(controls["time"], kind="stable")]


def _is_silenced(part: Notes, levels: Controls) -> Mask:
    """Whether the fader is down for the whole of each note."""
    if not (levels["data2"] <= INAUDIBLE).any():
        return np.zeros(len(part), bool)
    raised = joined(levels["time"][levels["data2"] > INAUDIBLE], np.inf)
    is_down = value_at(levels["time"], levels["data2"], part["start"], 127) <= INAUDIBLE
    return is_down & (raised[np.searchsorted(raised, part["start"], "right")] >= part["held"])


def _pair(keys: Controls) -> Notes:
    """Pair presses and releases of one key first in, first out. A note that is never released ends at infinity."""
    is_press = (keys["kind"] == NOTE_ON) & (keys["data2"] > 0)
    # Tracks that share a channel each release their own keys, unless one only releases.
    track = keys["track"] if np.bincount(keys["track"], is_press)[keys["track"]].all() else 0
    key = (keys["channel"].astype(np.int64) * 128 + keys["data1"] << 12) + track
    order = stable_order(key)
    keys, key, is_on = keys.take(order), key[order], is_press[order]
    is_first = np.diff(key, prepend=-1) != 0
    group = np.cumsum(is_first) - 1
    # A release with no key down is a stray: it takes the depth to a new low.
    depth = np.cumsum(2 * is_on - 1)
    depth -= (depth - (2 * is_on - 1))[is_first][group]
    lowest = np.minimum.accumulate(np.minimum(depth, 0) - group * len(keys)) + group * len(keys)
    is_stray = lowest < np.where(is_first, 0, np.roll(lowest, 1))
    ends = _ends(keys["time"][~is_stray], is_on[~is_stray], group[~is_stray])
    presses = keys.compress(is_on)
    stroke = np.cumsum((np.diff(group[is_on], prepend=0) != 0) | (np.diff(presses["time"], prepend=0) != 0))
    presses = presses.take(stable_order(128 * stroke + presses["data2"]))
    notes = make_notes(presses["time"], ends, presses["data1"], presses["data2"])
    notes["channel"], notes["track"] = presses["channel"], presses["track"]
    return notes


def _ends(times: Times, is_on: Mask, group: Indices) -> Times:
    """The end of each press, from the presses and releases of each key in turn."""
    pressed, released = group[is_on], joined(group[~is_on], -1)
    releases, following = joined(times[~is_on], np.inf), np.cumsum(~is_on)[is_on]
    unreleased = np.bincount(group, 2 * is_on - 1).astype(int)
    queued = np.arange(len(pressed)) - (np.cumsum(unreleased) - unreleased)[pressed]
    nearest, in_turn = (
        np.where(released[rows] == pressed, releases[rows], np.inf)
        for rows in (following, np.minimum(queued, len(released) - 1))
    )
    # With a release missing, or put off to the end of the file, a queue would drag every later note out.
    is_late = np.isinf(in_turn) | (in_turn > nearest + LONGEST_OVERLAP)
    return np.where(np.bincount(pressed, is_late)[pressed] > 0, nearest, in_turn)


def _release(part: Notes, changes: Controls, length: float) -> None:
    """Give one channel's notes their ends, with and without the pedal."""
    start, end = part["start"], part["end"]
    if np.isinf(end).any():
        panics = changes["time"][(changes["data1"] == ALL_SOUND_OFF) | (changes["data1"] == ALL_NOTES_OFF)]
        next_panic = joined(panics, length)[np.searchsorted(panics, start, "right")]
        end = np.where(np.isinf(end), np.minimum(next_panic, start + LONGEST_UNRELEASED), end)
    part["held"] = part["end"] = end = np.where(end > start, end, start + SHORTEST_NOTE)
    if len(pedal := changes.compress(changes["data1"] == SUSTAIN)):
        lifts = pedal["time"][pedal["data2"] < 64]
        is_down = value_at(pedal["time"], pedal["data2"], end, 0) >= 64
        next_lift = joined(lifts, length)[np.searchsorted(lifts, end)]
        part["held"] = np.where(is_down, np.clip(next_lift, end, end + LONGEST_UNRELEASED), end)
