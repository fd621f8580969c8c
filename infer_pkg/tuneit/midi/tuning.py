"""Turns one channel's tuning and standing bends into its notes' pitches, and leaves the bends that are expression."""

from collections import defaultdict

import numpy as np

from tuneit.music.array_tools import distinct, is_in, joined
from tuneit.music.arrays import Controls, Floats, Ints, Notes, Times
from tuneit.music.general_midi import (
    BEND_CENTRE,
    CONTROL_CHANGE,
    DATA_ENTRY,
    DATA_ENTRY_LOW,
    NRPN_HIGH,
    NRPN_LOW,
    PITCH_BEND,
    RPN_HIGH,
    RPN_LOW,
    USUAL_BEND_RANGE,
)
from tuneit.music.skyline import CHORD_SPREAD
from tuneit.music.song import make_controls, value_at

BEND_RANGE, FINE_TUNING, COARSE_TUNING = range(3)  # registered parameters
NO_PARAMETER = 127
STANDING_NOTES = 6  # a bend under this many notes in a row is tuning
WIDEST_RANGE = 96


def registered_parameters(controls: Controls) -> dict[int, Controls]:
    """The data entries of each registered parameter."""
    rows = _data_entries(controls)
    rows = {parameter: [row for row in own if controls["data1"][row] == DATA_ENTRY] for parameter, own in rows.items()}
    return defaultdict(lambda: controls[:0], {parameter: controls[own] for parameter, own in rows.items()})


def bend_range(controls: Controls, default: int = USUAL_BEND_RANGE) -> int:
    """The last one set, in semitones. A channel of a Song has one throughout."""
    entries = registered_parameters(controls)[BEND_RANGE]
    return int(entries["data2"][-1]) if len(entries) else default


def set_bend_range(semitones: int) -> Controls:
    numbers = [RPN_HIGH, RPN_LOW, DATA_ENTRY, RPN_HIGH, RPN_LOW]
    messages = make_controls(
        np.zeros(5), CONTROL_CHANGE, numbers, [0, BEND_RANGE, semitones, NO_PARAMETER, NO_PARAMETER]
    )
    return messages[: 0 if semitones == USUAL_BEND_RANGE else None]


def bend_offsets(bends: Controls) -> Ints:
    return bends["data2"].astype(int) * 128 + bends["data1"] - BEND_CENTRE


def make_bends(times: Times, offsets: Ints | Floats) -> Controls:
    values = np.clip(np.rint(offsets).astype(int) + BEND_CENTRE, 0, 2 * BEND_CENTRE - 1)
    return make_controls(times, PITCH_BEND, values % 128, values // 128)


def resolve_tuning(notes: Notes, controls: Controls, usual_range: int) -> tuple[Ints | int, Controls]:
    """The semitones to add to each time-ordered note, and controls that then sound the same, in tune."""
    is_bend, entries = controls["kind"] == PITCH_BEND, _data_entries(controls)
    if not entries and not is_bend.any():
        return 0, controls
    parameters, bends = registered_parameters(controls), controls[is_bend]

    def setting(parameter: int, at: Times, default: int) -> Ints:
        return value_at(parameters[parameter]["time"], parameters[parameter]["data2"], at, default)

    ranges = setting(BEND_RANGE, bends["time"], usual_range)
    semitones = bend_offsets(bends) * ranges / BEND_CENTRE
    standing = _standing(notes["start"], value_at(bends["time"], semitones, (notes["start"] + notes["end"]) / 2, 0))
    tuning = setting(COARSE_TUNING, notes["start"], 64) - 64 + (setting(FINE_TUNING, notes["start"], 64) - 64) / 64

    times = distinct(joined(bends["time"], notes["start"][np.diff(standing, prepend=0) != 0]))
    left = value_at(bends["time"], semitones, times, 0) - value_at(notes["start"], standing, times, standing[0])
    moves = np.diff(left, prepend=0) != 0
    widest = int(
        np.clip(
            np.ceil(np.abs(left).max(initial=0)), ranges[semitones != 0].max(initial=USUAL_BEND_RANGE), WIDEST_RANGE
        )
    )
    new = joined(
        set_bend_range(widest)[: None if moves.any() else 0],
        make_bends(times[moves], left[moves] * BEND_CENTRE / widest),
    )
    new["channel"], new["track"] = notes["channel"][0], notes["track"][0]
    is_spent = is_bend | (controls["kind"] == CONTROL_CHANGE) & is_in(controls["data1"], (RPN_LOW, RPN_HIGH))
    is_spent[[row for rows in entries.values() for row in rows]] = True
    return np.rint(tuning + standing).astype(int), joined(new, controls[~is_spent])


def _data_entries(controls: Controls) -> dict[int, list[int]]:
    numbers = controls["data1"]
    is_parameter = (
        (numbers == DATA_ENTRY) | (numbers == DATA_ENTRY_LOW) | ((numbers >= NRPN_LOW) & (numbers <= RPN_HIGH))
    )
    rows = np.flatnonzero((controls["kind"] == CONTROL_CHANGE) & is_parameter)
    selected: dict[int, int] = {}
    entries: dict[int, list[int]] = {}
    for row, number, value in zip(rows.tolist(), numbers[rows].tolist(), controls["data2"][rows].tolist(), strict=True):
        if number in (RPN_LOW, RPN_HIGH):
            selected[number] = value
        elif number in (NRPN_LOW, NRPN_HIGH):
            selected.clear()
        elif len(selected) == 2:
            entries.setdefault(128 * selected[RPN_HIGH] + selected[RPN_LOW], []).append(row)
    return entries


def _standing(starts: Times, bend: Floats) -> Floats:
    """For each note, the part of its bend that is tuning. Vibrato may swing around the last steady level."""
    run = np.cumsum(np.abs(np.diff(bend, prepend=bend[0])) > 0.1)
    onsets = np.bincount(run, np.diff(starts, prepend=-1) > CHORD_SPREAD)
    is_steady = (onsets[run] >= STANDING_NOTES) | (run[-1] == 0)
    if not is_steady.any():
        return np.zeros(len(bend))
    level = bend[np.searchsorted(run, run)]
    latest = level[np.maximum.accumulate(np.where(is_steady, np.arange(len(bend)), is_steady.argmax()))]
    return np.where(np.abs(bend - latest) < np.abs(bend), latest, 0)
