"""Beats and bars. Every metre becomes bars of beats, and every beat has four steps."""

from dataclasses import dataclass

import numpy as np

from tuneit.music.arrays import (
    Floats,
    Indices,
    Ints,
    Mask,
    Notes,
    StepNotes,
    Times,
)
from tuneit.music.piano_roll import step_notes
from tuneit.music.song import Song

SHORTEST_BEAT = 0.5


@dataclass(frozen=True)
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

    def step_times(self, offbeat: Floats) -> Times:
        """When each step falls, given where each beat's off-beat does: 1/2 if straight, 2/3 in triplets."""
        phases = np.column_stack([np.zeros(len(self)), offbeat / 2, offbeat, (1 + offbeat) / 2])
        return np.append(self.times[:-1, None] + phases * np.diff(self.times)[:, None], self.times[-1])

    def on_steps(self, notes: Notes, offbeat: Floats) -> StepNotes:
        times = self.step_times(offbeat)
        start, end = (np.interp(notes[edge], times, np.arange(len(times))) for edge in ("start", "end"))
        return step_notes(np.minimum(start, len(times) - 2), end, notes["pitch"])


def metres(song: Song) -> dict[float, tuple[int, int]]:
    signatures = song.events_of("time_signature")
    return {0.0: (4, 4)} | {time: (message.numerator, message.denominator) for time, message in signatures}


def _beat_lengths(numerator: int, denominator: int) -> list[float]:
    bar = 4 * numerator / denominator
    if denominator >= 8 and bar % 1.5 == 0 and numerator % 3 == 0 and (denominator == 8 or bar != 3):
        return [1.5] * round(bar / 1.5)
    whole = max(int(bar), 1)
    return [1.0] * (whole - 1) + [bar - (whole - 1)]


def written_grid(song: Song) -> Grid:
    end = float(song.pitched["end"].max()) + 1
    changes = [(time, metre) for time, metre in metres(song).items() if time < end]
    times, position, bar_beats, compound = [], [], [], []
    for (start, metre), stop in zip(changes, [time for time, _ in changes[1:]] + [end], strict=True):
        lengths = np.array(_beat_lengths(*metre))
        if lengths.sum() < SHORTEST_BEAT:
            lengths = np.ones(1)
        bars = np.arange(start, stop, lengths.sum())
        beats = (bars[:, None] + np.cumsum(lengths) - lengths).ravel()
        # A signature that comes a little after the bar line leaves a sliver, not a beat.
        beats = beats[(beats <= stop - SHORTEST_BEAT / 2) | (beats == 0)]
        times.append(beats)
        position.append(np.arange(len(beats)) % len(lengths))
        bar_beats.append(np.full(len(beats), len(lengths)))
        compound.append(lengths[position[-1]] == 1.5)
    join = np.concatenate
    return Grid(join([*times, [end]]), join(position), join(bar_beats), join(compound))
