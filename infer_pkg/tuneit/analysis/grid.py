"""Beats and bars. Every metre becomes bars of beats, and every beat has four steps."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tuneit.analysis.beats import is_free_time, track_beats
from tuneit.roll import STEPS_PER_BEAT, sixteenths, step_notes
from tuneit.song import Array, Song

SHORTEST_BEAT = 0.5


@dataclass(frozen=True)
class Grid:
    times: Array  # of each beat, and of the end of the last
    position: Array  # of each beat in its bar, from 0
    bar_beats: Array  # the number of beats in each beat's bar
    compound: Array  # whether the beat is a dotted quarter
    free_time: bool = False

    def __len__(self) -> int:
        return len(self.position)

    def in_beats(self, time: Array) -> Array:
        return np.interp(time, self.times, np.arange(len(self.times)))

    def step_times(self, offbeat: Array) -> Array:
        """When each step falls, given where each beat's off-beat does: 1/2 if straight, 2/3 in triplets."""
        phases = np.column_stack([np.zeros(len(self)), offbeat / 2, offbeat, (1 + offbeat) / 2])
        return np.append(self.times[:-1, None] + phases * np.diff(self.times)[:, None], self.times[-1])

    def on_steps(self, notes: Array, offbeat: Array) -> Array:
        times = self.step_times(offbeat)
        start, end = (np.interp(notes[edge], times, np.arange(len(times))) for edge in ("start", "end"))
        return step_notes(np.minimum(start, len(times) - 2), end, notes["pitch"])


def find_grid(song: Song) -> Grid:
    return _tracked_grid(song) if is_free_time(song) else _written_grid(song)


def heard_sixteenths(song: Song) -> Array:
    """The pitched notes on the sixteenths that a listener would count."""
    if not is_free_time(song):
        return sixteenths(song.pitched)
    grid = _tracked_grid(song)
    start, end = ((grid.in_beats(song.pitched[edge]) + grid.position[0]) * STEPS_PER_BEAT for edge in ("start", "end"))
    return step_notes(start, end, song.pitched["pitch"])


def metres(song: Song) -> dict[float, tuple[int, int]]:
    signatures = song.events_of("time_signature")
    return {0.0: (4, 4)} | {time: (message.numerator, message.denominator) for time, message in signatures}


def _beat_lengths(numerator: int, denominator: int) -> list[float]:
    bar = 4 * numerator / denominator
    if denominator >= 8 and bar % 1.5 == 0 and numerator % 3 == 0 and (denominator == 8 or bar != 3):
        return [1.5] * round(bar / 1.5)
    whole = max(int(bar), 1)
    return [1.0] * (whole - 1) + [bar - (whole - 1)]


def _written_grid(song: Song) -> Grid:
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


@lru_cache(maxsize=2)  # the analysis and the classifier both ask; a comparison has two songs
def _tracked_grid(song: Song) -> Grid:
    """Bars of three or four tracked beats, placed so that long low notes fall on the downbeats."""
    times, notes = track_beats(song), song.pitched
    count = len(times) - 1
    start, end = (np.interp(notes[edge], times, np.arange(count + 1)) for edge in ("start", "end"))
    weight = np.minimum(end - start, 3) * np.where(notes["pitch"] < 52, 2, 1) * (np.abs(start - np.rint(start)) < 0.15)
    accent = np.bincount(np.rint(start).astype(int), weight, count + 4)
    # Fours are far more common, so threes must fit clearly better.
    fits = {(n, first): accent[first::n].mean() * (1.0 if n == 4 else 0.9) for n in (4, 3) for first in range(n)}
    beats, first = max(fits, key=fits.__getitem__)
    return Grid(times, (np.arange(count) - first) % beats, np.full(count, beats), np.zeros(count, bool), True)
