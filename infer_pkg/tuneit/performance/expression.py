"""Carries the melody's bends, vibrato and swells over from whichever channel plays it."""

import numpy as np

from tuneit.midi.playback import INAUDIBLE
from tuneit.midi.tuning import bend_offsets, bend_range, set_bend_range
from tuneit.music.array_tools import distinct, is_in, joined
from tuneit.music.arrays import Controls, Ints, Notes, Times
from tuneit.music.general_midi import BEND_CENTRE, CONTROL_CHANGE, EXPRESSION, MODULATION, PITCH_BEND
from tuneit.music.song import make_controls, value_at

# General MIDI keyboards, mallets, harp and timpani.
FIXED_PITCH = frozenset([*range(24), 46, 47])


def has_bends(controls: Controls, melody: Notes) -> bool:
    bends = controls[(controls["kind"] == PITCH_BEND) & (np.abs(controls["data2"] - 64) > 1)]
    return bool(is_in(bends["channel"], melody["channel"]).any())


def melody_expression(controls: Controls, melody: Notes) -> Controls:
    """Controls for one channel. `melody` is in time order and still has its notes' own channels."""
    turns = melody[np.diff(melody["channel"], prepend=-1) != 0]
    starts = joined(0.0, turns["start"][1:])
    own = {channel: controls[controls["channel"] == channel] for channel in distinct(turns["channel"]).tolist()}
    ranges = {channel: bend_range(events) for channel, events in own.items()}
    widest = max(ranges.values())

    def follow(kind: int, number: int | None, rest: int) -> tuple[Times, Ints]:
        """One controller's times and values, as offsets from rest, each from the channel whose turn it is."""
        times, values = [], []
        for channel, events in own.items():
            moves = events[(events["kind"] == kind) & (number is None or events["data1"] == number)]
            if kind == PITCH_BEND:
                value = (bend_offsets(moves)) * ranges[channel] / widest
            else:
                # A guide that was muted this way is heard in full.
                peak = moves["data2"].max(initial=0)
                value = (moves["data2"] * (127 / max(peak, 1) if rest else 1) - rest) * (peak > INAUDIBLE)
            at = distinct(joined(starts, moves["time"]))
            at = at[turns["channel"][np.searchsorted(starts, at, "right") - 1] == channel]
            times.append(at)
            values.append(value_at(moves["time"], np.rint(value).astype(int), at, 0))
        order = np.argsort(np.concatenate(times), kind="stable")
        time, value = np.concatenate(times)[order], np.concatenate(values)[order]
        changed = np.diff(value, prepend=0) != 0
        return time[changed], value[changed] + rest

    time, bend = follow(PITCH_BEND, None, BEND_CENTRE)
    result = [make_controls(time, PITCH_BEND, bend % 128, bend // 128)]
    for number, rest in ((MODULATION, 0), (EXPRESSION, 127)):
        time, value = follow(CONTROL_CHANGE, number, rest)
        result.append(make_controls(time, CONTROL_CHANGE, number, value))
    return joined(set_bend_range(widest), *result)
