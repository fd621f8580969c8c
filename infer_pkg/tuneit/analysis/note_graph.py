"""What the melody network sees: each note's own features, the notes around it, and the groups that it belongs to.

Times are in seconds, so that the melody can be found in any file, whatever its bars.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np

from tuneit.music.array_tools import distinct, joined, numbered, stable_order
from tuneit.music.arrays import Controls, Features, Floats, Indices, Ints, Mask, Notes, Pitches, Times
from tuneit.music.general_midi import BASSES, PAN, PITCH_BEND, USUAL_VOLUME, VOLUME
from tuneit.music.skyline import highest_at
from tuneit.music.song import Song, controller

STRUCK_TOGETHER = 0.035
REACH = 12  # notes searched for a line's way on
PART_PASSAGE, SONG_MOMENT = 6.0, 2.0
FAMILIES = 16


class NoteGraph(NamedTuple):
    features: Features  # (notes, features)
    neighbours: Indices  # (notes, 9); a note stands for a neighbour that it lacks
    pools: Indices  # (notes, 6): the groups that it is in, all numbered together

    @property
    def inputs(self) -> tuple[Features, Indices, Indices, Floats]:
        return self.features, self.neighbours, self.pools, np.bincount(self.pools.ravel())[:, None].astype(np.float32)


def melody_candidates(song: Song, notes: Notes) -> tuple[bool, Indices, Ints]:
    """Whether one keyboard plays it all, the rows that could be its melody, and the size of each one's chord.

    On a keyboard that is any note. In a band it is the top of each part's chords, which is far fewer.
    """
    is_bass = (notes["program"] >= BASSES.start) & (notes["program"] < BASSES.stop)
    others = notes.compress(~is_bass) if not is_bass.all() else notes
    chord = _chords_in_parts(song.seconds(notes["start"]), notes["part"])
    sizes = np.bincount(chord)[chord]
    if len(distinct(others["part"])) <= 2 and np.ptp(others["program"]) == 0:
        rows = np.flatnonzero(~is_bass | is_bass.all())
        return True, rows, sizes[rows]
    order = stable_order(chord * 128 + notes["pitch"])
    rows = np.sort(order[np.flatnonzero(np.diff(chord[order], append=-1))])
    return False, rows, sizes[rows]


def _chords_in_parts(start: Times, part: Indices) -> Indices:
    """Numbers each part's chords, part by part."""
    by_part, chord = stable_order(part), np.empty(len(part), int)
    chord[by_part] = onset_groups((start + part * (start[-1] + 100))[by_part])
    return chord


def onset_groups(seconds: Times) -> Indices:
    """Numbers the chords of time-ordered onsets."""
    return np.cumsum(np.diff(seconds, prepend=seconds[0]) > STRUCK_TOGETHER)


def note_graph(song: Song, notes: Notes, chord_sizes: Ints) -> NoteGraph:
    """`notes` is in time order, and the graph's rows are in the same."""
    start, end = song.seconds(notes["start"]), song.seconds(notes["end"])
    part, pitch = numbered(notes["part"]), notes["pitch"].astype(np.int64)
    # With the parts laid end to end, one pass serves them all.
    offset = part * (end.max() + 100)
    by_part, chord = stable_order(part), _chords_in_parts(start, part)
    order = stable_order(chord * 128 + pitch)
    inside = _neighbours_in_part(order, chord, part, start, end, pitch, notes["velocity"])
    moment = onset_groups(start)
    twin, twins = _doublings(moment * 12 + pitch % 12)
    neighbours = np.column_stack(
        [
            inside,
            _skyline(start + offset, end + offset, pitch, by_part),
            _skyline(start, end, pitch, np.arange(len(notes))),
            twin,
        ]
    )

    own = _own_features(song, notes, part, chord_sizes, start, end, neighbours, twins)
    features = np.concatenate([own, _relations(neighbours, start, end, pitch, notes["velocity"])], axis=1)
    turn = (pitch * 128 + pitch[neighbours[:, 4]]) * 128 + pitch[neighbours[:, 5]]
    # Its part; in that, its passage, its pitch, its loudness and its turn of phrase; and its moment in all parts.
    within = np.zeros_like(pitch), (start / PART_PASSAGE).astype(np.int64), pitch, notes["velocity"] // 4, turn
    keys = [*(part << 22 | own for own in within), (start / SONG_MOMENT).astype(np.int64)]
    pools = np.column_stack([numbered(key) for key in keys])
    counts = pools.max(axis=0) + 1
    return NoteGraph(features, neighbours, pools + np.cumsum(counts) - counts)


def _neighbours_in_part(order: Indices, chord: Indices, part: Indices, *columns: Floats | Ints) -> Indices:
    """The top of the chord before and after, the note below and above, and the likeliest way in and on."""
    chord, part, here = chord[order], part[order], np.arange(len(order))
    start, end, pitch, velocity = (column[order].astype(np.float32) for column in columns)
    tops = np.flatnonzero(np.diff(chord, append=-1))
    first, last = joined(0, tops + 1)[chord], tops[chord]
    found = [
        first - 1,
        tops[np.minimum(chord + 1, len(tops) - 1)],
        np.maximum(here - 1, first),
        np.minimum(here + 1, last),
    ]
    for edge, step in ((first, -1), (last, 1)):
        other = np.clip(edge + step * np.arange(1, REACH + 1)[:, None], 0, len(order) - 1)
        gap = start[other] - end if step > 0 else start - end[other]
        cost = (
            np.abs(pitch[other] - pitch) / 4
            + 2 * np.abs(gap)
            + np.abs(start[other] - start)
            + np.abs(velocity[other] - velocity) / 25
        )
        found.append(other[(cost + 1e4 * (part[other] != part)).argmin(axis=0), here])
    rows = np.maximum(np.column_stack(found), 0)
    neighbours = np.empty_like(rows)
    neighbours[order] = order[np.where(part[rows] == part[:, None], rows, here[:, None])]
    return neighbours


def _skyline(start: Times, end: Times, pitch: Pitches, order: Indices) -> Indices:
    """The highest note that sounds at each onset. `order` sorts the onsets."""
    rows, stop = np.arange(len(start)), np.maximum(end - np.minimum((end - start) / 4, 0.15), start + STRUCK_TOGETHER)
    rows[order] = highest_at(start - STRUCK_TOGETHER, stop, pitch * len(start) + rows, start[order]) % len(start)
    return rows


def _doublings(sounds: Ints) -> tuple[Indices, Ints]:
    """For each note, another of its pitch class struck with it, and how many there are."""
    order, kinds = stable_order(sounds), numbered(sounds)
    edges = joined(0, np.bincount(kinds).cumsum())
    first, stop = edges[kinds[order]], edges[kinds[order] + 1]
    twin, twins, following = np.empty_like(order), np.empty_like(order), np.arange(1, len(order) + 1)
    twin[order], twins[order] = order[np.where(following < stop, following, first)], stop - first - 1
    return twin, twins


def _own_features(
    song: Song, notes: Notes, part: Indices, size: Ints, start: Times, end: Times, neighbours: Indices, twins: Ints
) -> Features:
    pitch, velocity, sizes = notes["pitch"].astype(np.int64), notes["velocity"], np.bincount(part)
    before, after, _, _, way_in, way_on = neighbours.T[:6]
    length = np.log(end - start + 0.02)

    def of_part(values: Floats | Ints | Mask) -> Floats:
        return (np.bincount(part, values) / sizes)[part]

    def returns(*columns: Ints) -> Floats:
        """How often the note's part has this same turn of phrase."""
        kind = numbered(reduce(lambda key, column: 131 * key + column, columns[::-1], part))
        return (np.log(np.bincount(kind)) / 2)[kind]

    volume, pan = (
        _usual(song.controls, number, notes["channel"], default)
        for number, default in ((VOLUME, USUAL_VOLUME), (PAN, 64))
    )
    level = np.log((velocity + 10) * (volume + 10.0))
    wait, waited = np.log(np.abs(start[after] - start) + 0.05), np.log(np.abs(start - start[before]) + 0.05)
    rhythm = np.rint(2 * wait).astype(np.int64)
    seconds = distinct(part << 32 | (start / SONG_MOMENT).astype(np.int64)) >> 32
    step, ticks = np.abs(pitch[after] - pitch), np.rint((notes["end"] - notes["start"]) * 480).astype(np.int64)
    bends = song.controls["channel"][song.controls["kind"] == PITCH_BEND]
    columns = [
        (pitch - 66) / 12,
        (pitch - of_part(pitch)) / 8,
        (of_part(pitch) - 64) / 12,
        length + 1,
        length - of_part(length),
        wait - of_part(wait),
        np.abs(wait - waited) < 0.15,
        (velocity - of_part(velocity)) / 15,
        (velocity - velocity.mean()) / 20,
        np.sqrt(of_part((velocity - of_part(velocity)) ** 2)) / 10,
        2 * (level - level.mean()),
        np.abs(pan - 64) / 32,
        np.log(size),
        size == 1,
        of_part(size == 1),
        of_part(neighbours[:, 7] == np.arange(len(notes))),
        of_part((step > 0) & (step <= 2)),
        of_part(step == 0),
        of_part(np.abs(wait - waited) < 0.15),
        np.log1p(twins),
        np.log(np.bincount(seconds)[part] / np.bincount(seconds).max()) / 2,
        np.log(sizes / np.bincount(seconds))[part] - 1.5,
        np.full(len(notes), np.log(len(sizes)) / 2),
        returns(pitch, pitch[way_in], pitch[way_on], pitch[way_on[way_on]]),
        returns(rhythm, rhythm[before], rhythm[after], rhythm[after[after]], rhythm[before[before]]),
        returns(pitch) - np.log(sizes[part]) / 2 + 1.5,
        returns(notes["velocity"].astype(np.int64)) - np.log(sizes[part]) / 2 + 1.5,
        returns(pitch, notes["velocity"].astype(np.int64), ticks % 131),
        returns(ticks % 131, ticks // 131) - np.log(sizes[part]) / 2 + 1.5,
        returns(np.rint(notes["start"] * 480).astype(np.int64) % 120) - np.log(sizes[part]) / 2 + 1,
        np.minimum((end - start) / (start[way_on] - start + 0.02).clip(0.02), 2),
        way_on[way_in] == np.arange(len(notes)),
        way_in[way_on] == np.arange(len(notes)),
        notes["channel"] == 3,  # where karaoke files keep their guide
        np.log1p(np.bincount(bends, minlength=notes["channel"].max() + 1)[notes["channel"]] / sizes[part]),
        *(notes["program"] // 8 == np.arange(FAMILIES)[:, None]),
    ]
    return np.array(columns, np.float32).T


def _usual(controls: Controls, number: int, channels: Ints, default: int) -> Floats:
    """The mean setting of each note's channel."""
    moves = controller(controls, number)
    total, count = (np.bincount(moves["channel"], weights, channels.max() + 1) for weights in (moves["data2"], None))
    return np.where(count > 0, total / np.maximum(count, 1), default)[channels]


def _relations(neighbours: Indices, *columns: Floats | Ints) -> Features:
    start, end, pitch, velocity = (column.astype(np.float32) for column in columns)
    others = neighbours.T.copy()  # numpy is slow along a short last axis
    interval, wait, length = pitch[others] - pitch, start[others] - start, np.log(end - start + 0.02)
    gap = np.where(wait > 0, start[others] - end, start - end[others])
    tables = [
        np.tanh(interval / 10) * 2,
        2 / (1 + np.abs(interval) / 2),
        np.log1p(10 * np.abs(wait)) / 2,
        np.arcsinh(10 * gap) / 2,
        (velocity[others] - velocity) / 20,
        length[others] - length,
    ]
    return np.concatenate([*tables, others == np.arange(len(pitch))], dtype=np.float32).T
