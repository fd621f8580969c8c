"""How a chart's bars lie on a song: which bars it shows, and where in a bar each of its symbols falls."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tuneit.analysis.bars import Bars
from tuneit.analysis.chroma import eighths
from tuneit.analysis.markers import overlay
from tuneit.analysis.written_chart import WrittenChart
from tuneit.errors import UsageError
from tuneit.music.arrays import Times
from tuneit.music.chords import Change
from tuneit.music.song import Song


class ChartedBars(NamedTuple):
    first: int  # the grid's first bar with music
    pickup: float  # in quarter notes; if there is one, it is the first bar
    eighths: list[Times]  # of each bar
    beats: list[Times]
    end: float

    @staticmethod
    def of(song: Song, bars: Bars) -> "ChartedBars":
        grid, notes = bars.grid, song.pitched
        (times, beat), bar = eighths(grid), grid.bar
        edges = grid.in_beats(np.array([notes["start"][0], notes["end"].max(), notes["start"][-1]]))
        first, last = bar[
            np.clip([edges[0] + 0.2, max(edges[1] - 0.5, edges[2] + 0.1, edges[0] + 0.2)], 0, len(grid) - 1).astype(int)
        ].tolist()
        length, downbeat = 4 * bars.metre[0] / bars.metre[1], grid.bar_lines[first + 1]
        lead = np.searchsorted(bar, first + 1) - edges[0] if grid.free_time else downbeat - notes["start"][0]
        pickup = round(4 * lead) / 4 if lead <= 0.75 * length and last > first else 0.0
        by_eighth, by_beat = (
            pairwise(own.searchsorted(np.arange(first, last + 2)).tolist()) for own in (bar[beat], bar)
        )
        return ChartedBars(
            first,
            pickup,
            [times[start:stop] for start, stop in by_eighth],
            [grid.times[start:stop] for start, stop in by_beat],
            grid.bar_lines[last + 1],
        )

    def slot_times(self, bar: int, count: int) -> Times:
        """Symbols share a bar evenly, on its beats if they can, with the earlier ones longer."""
        places = self.beats[bar] if count <= len(self.beats[bar]) else self.eighths[bar]
        return places[-(-np.arange(count) * len(places) // count)]


def with_written_chart(
    written: WrittenChart, bars: ChartedBars, changes: list[Change]
) -> tuple[list[Change], dict[int, str], list[str]]:
    """The chords, the sections by the grid's bars, and what the user should know."""
    # A chart that says nothing of a pickup starts after it, unless it has just enough bars to hold it.
    is_whole = written.pickup is not None or len(written.bars) == len(bars.beats)
    skipped = int(bool(bars.pickup) and not is_whole)
    room, typed, sections = len(bars.beats) - skipped, [], {}
    for number, bar in enumerate(written.bars[:room], skipped):
        if len(bar.slots) > len(bars.eighths[number]):
            raise UsageError(
                f"{bar.place}: a bar has {len(bar.slots)} symbols, and room for {len(bars.eighths[number])}"
            )
        times = bars.slot_times(number, len(bar.slots)).tolist()
        typed += [Change(time, slot) for time, slot in zip(times, bar.slots, strict=True) if not isinstance(slot, str)]
        if bar.section:
            sections[bars.first + number] = bar.section
    notices = []
    if written.bars and len(written.bars) != room:
        rest = "the rest of it is not used" if len(written.bars) > room else "the rest keeps the chords that were found"
        notices.append(f"the chart has {len(written.bars)} bars and the song {room}; {rest}")
    end = float(bars.beats[len(written.bars) + skipped][0]) if len(written.bars) < room else np.inf
    return overlay(changes, typed, end) if typed else changes, sections, notices
