"""Beats and bars. Every metre becomes bars of beats, and every beat has four steps."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tuneit.errors import UsageError
from tuneit.music.array_tools import distinct, joined
from tuneit.music.arrays import Floats, Indices, Ints, Mask, Notes, StepNotes, Times
from tuneit.music.piano_roll import step_notes
from tuneit.music.song import Song

SHORTEST_BEAT = 0.5

Metre = tuple[int, int]
Signatures = dict[float, Metre]  # by the time at which each starts a bar


@dataclass(frozen=True, eq=False)
class Grid:
    times: Times  # of each beat, and of the end of the last
    position: Indices  # of each beat in its bar, from 0
    bar_beats: Ints  # the number of beats in each beat's bar
    compound: Mask  # whether the beat is a dotted quarter
    free_time: bool = False

    def __len__(self) -> int:
        return len(self.position)

    def in_beats(self, time: Times) -> Times:
        return np.interp(time, self.times, np.arange(len(self.times)))

    @cached_property
    def bar(self) -> Indices:
        return bar_of_beats(self.position)

    @cached_property
    def bar_lines(self) -> Times:
        """The start of each bar, an incomplete first one included, and the end of the last."""
        return self.times[np.flatnonzero(np.diff(self.bar, prepend=-1, append=-1))]

    @cached_property
    def numbered_bars(self) -> Times:
        """The bar lines from the start of the file, which is how a DAW numbers them."""
        lines = distinct(joined([0], np.where(self.bar_lines > 1 / 8, self.bar_lines, 0)))
        # The grid runs a quarter note past the music, which makes no bar.
        return lines[:-1] if len(lines) > 2 and lines[-1] - lines[-2] < 1.1 and not self.free_time else lines

    def bar_number(self, bar: int) -> int:
        return int(np.abs(self.numbered_bars[:-1] - max(self.bar_lines[bar], 0)).argmin()) + 1

    def step_times(self, offbeat: Floats) -> Times:
        """When each step falls, given where each beat's off-beat does: 1/2 if straight, 2/3 in triplets."""
        phases = np.column_stack([np.zeros(len(self)), offbeat / 2, offbeat, (1 + offbeat) / 2])
        return joined(self.times[:-1, None] + phases * np.diff(self.times)[:, None], self.times[-1])

    def on_steps(self, notes: Notes, offbeat: Floats) -> StepNotes:
        times = self.step_times(offbeat)
        start, end = (np.interp(notes[edge], times, np.arange(len(times))) for edge in ("start", "end"))
        return step_notes(np.minimum(start, len(times) - 2), end, notes["pitch"])


def bar_of_beats(position: Indices) -> Indices:
    """The bar of each beat, from 0."""
    starts = position == 0
    return np.cumsum(starts) - starts[0]


def bar_range(wish: str | tuple[int, int], grid: Grid, name: str) -> tuple[int, int]:
    """The first and last bar, from 1, of a range such as "9-16" in the song `name`."""
    numbers, last = [int(number) for number in re.findall(r"\d+", str(wish))], len(grid.numbered_bars) - 1
    if len(numbers) != 2 or not 1 <= numbers[0] <= min(numbers[1], last):
        raise UsageError(f"{name}: bars must be a range within 1-{last}, not {wish!r}")
    return numbers[0], min(numbers[1], last)


def metres(song: Song) -> Signatures:
    signatures = song.events_of("time_signature")
    return {0.0: (4, 4)} | {time: (message.numerator, message.denominator) for time, message in signatures}


def beat_lengths(numerator: int, denominator: int) -> list[float]:
    bar = 4 * numerator / denominator
    if denominator >= 8 and bar % 1.5 == 0 and numerator % 3 == 0 and (denominator == 8 or bar != 3):
        return [1.5] * round(bar / 1.5)
    whole = max(int(bar), 1)
    return [1.0] * (whole - 1) + [bar - (whole - 1)]


def written_grid(song: Song, signatures: Signatures | None = None) -> Grid:
    """Under the song's own signatures, or others. The first of those may start before the song, as a pickup's does."""
    end = float(song.pitched["end"].max()) + 1
    changes = [(time, metre) for time, metre in (signatures or metres(song)).items() if time < end]
    times, position, bar_beats, compound = [], [], [], []
    for (start, metre), stop in zip(changes, [time for time, _ in changes[1:]] + [end], strict=True):
        lengths = np.array(beat_lengths(*metre))
        if lengths.sum() < SHORTEST_BEAT:
            lengths = np.ones(1)
        bars = np.arange(start, stop, lengths.sum())
        beats = (bars[:, None] + np.cumsum(lengths) - lengths).ravel()
        # A signature that comes a little after the bar line leaves a sliver, not a beat.
        beats = beats[(beats <= stop - SHORTEST_BEAT / 2) | (beats == changes[0][0])]
        times.append(beats)
        position.append(np.arange(len(beats)) % len(lengths))
        bar_beats.append(np.full(len(beats), len(lengths)))
        compound.append(lengths[position[-1]] == 1.5)
    first = max(int(np.searchsorted(np.concatenate(times), song.pitched["start"].min(initial=0), "right")) - 1, 0)
    join = np.concatenate
    return Grid(join([*times, [end]])[first:], join(position)[first:], join(bar_beats)[first:], join(compound)[first:])


def main_metre(signatures: Signatures, end: float) -> Metre:
    """The one that lasts longest."""
    lengths: Counter[Metre] = Counter()
    for (start, metre), stop in zip(signatures.items(), [*list(signatures)[1:], end], strict=True):
        lengths[metre] += round(16 * (min(stop, end) - min(start, end)))
    return lengths.most_common(1)[0][0]


def metre_of(quarters: float, denominator: int) -> Metre:
    """The signature of a bar that long, to the nearest 64th note, in `denominator`s if they will do."""
    while denominator < 64 and abs(quarters * denominator / 4 - round(quarters * denominator / 4)) > denominator / 128:
        denominator *= 2
    if quarters * denominator / 4 > 64:
        denominator //= 2
    return round(quarters * denominator / 4), denominator
