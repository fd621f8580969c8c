"""The chart: what a musician would write down of a song, as values and as a lead sheet."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from tuneit.analysis.analyse import NO_MELODY, Analysis, melody_parts
from tuneit.analysis.bar_slots import ChartedBars
from tuneit.analysis.harmony import chords_at
from tuneit.analysis.written_chart import HOLD
from tuneit.music.chord_symbols import harte, symbol
from tuneit.music.grid import beat_lengths, metre_of
from tuneit.music.parts import part_names
from tuneit.music.piano_roll import STEPS_PER_BEAT
from tuneit.music.text import printable

BARS_A_LINE = 4
NOTE_VALUES = {2: "half", 4: "beat", 8: "eighth", 16: "sixteenth"}


@dataclass(frozen=True)
class Chart:
    """Times are in seconds. `str(chart)` is the lead sheet."""

    path: Path | None
    key: str
    metre: str
    tempo: int
    beats: list[float]
    downbeats: list[float]
    chords: list[tuple[float, float, str]]  # in Harte syntax
    melody: list[tuple[float, int]]
    melody_from: list[str]
    sections: list[tuple[float, float, str]]
    notices: tuple[str, ...]
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text

    def to_dict(self) -> dict[str, Any]:
        """What `tuneit chart --json` prints."""
        return {name: value for name, value in vars(self).items() if name != "text"} | {
            "path": self.path and str(self.path)
        }


def make_chart(analysis: Analysis, path: Path | None) -> Chart:
    song, grid, charted = analysis.song, analysis.grid, ChartedBars.of(analysis.song, analysis.bars)
    end = min(charted.end, song.pitched["held"].max())

    def seconds(times: Any) -> list[float]:
        return song.seconds(np.maximum(times, 0)).round(4).tolist()

    def spans(starts: list[float], names: list[str]) -> list[tuple[float, float, str]]:
        edges = seconds(np.minimum([*starts, end], end))
        return [row for row in zip(edges, edges[1:], names, strict=False) if row[1] > row[0]]

    is_shown = (grid.times[:-1] >= max(charted.beats[0][0], -0.05)) & (grid.times[:-1] < end - 0.05)
    tune = song.pitched[analysis.is_melody]
    return Chart(
        path,
        str(analysis.key),
        "{}/{}".format(*analysis.bars.metre),
        round(analysis.chart.tempo),
        seconds(grid.times[:-1][is_shown]),
        seconds(grid.times[:-1][is_shown & (grid.position == 0)]),
        spans([time for time, _ in analysis.changes], [harte(chord, analysis.key) for _, chord in analysis.changes]),
        list(zip(seconds(tune["start"]), tune["pitch"].tolist(), strict=True)),
        melody_parts(song, analysis.is_melody),
        spans(grid.bar_lines[list(analysis.sections)].tolist(), list(analysis.sections.values())),
        analysis.notices,
        _lead_sheet(analysis, charted),
    )


def _lead_sheet(analysis: Analysis, bars: ChartedBars) -> str:
    top, bottom = analysis.bars.metre
    pickup, players = bars.pickup * bottom / 4, melody_parts(analysis.song, analysis.is_melody)
    lines = [
        f"Title: {Path(analysis.song.name).stem}",
        f"Key: {analysis.key}",
        f"Metre: {top}/{bottom}",
        f"Tempo: {analysis.chart.tempo:.0f}",
        f"Pickup: {pickup:g} {NOTE_VALUES.get(bottom, 'note')}{'s' * (pickup != 1)}" if pickup else "Pickup: none",
        f"Melody: {', '.join(players) or NO_MELODY}",
    ]
    cells = [_symbols(analysis, bars, number) for number in range(len(bars.beats))]
    starts = sorted({0, *(bar - bars.first for bar in analysis.sections if 0 <= bar - bars.first < len(cells))})
    for start, stop in pairwise([*starts, len(cells)]):
        lines += ["", *_heading(analysis, bars, start, stop, players)]
        shown = [
            "%" if n % BARS_A_LINE and cell == cells[start + n - 1] else cell
            for n, cell in enumerate(cells[start:stop])
        ]
        widths = [max(map(len, shown[column::BARS_A_LINE]), default=0) for column in range(BARS_A_LINE)]
        for first in range(0, len(shown), BARS_A_LINE):
            lines.append(f"| {' | '.join(map(str.ljust, shown[first : first + BARS_A_LINE], widths))} |")
    return "".join(f"{printable(line)}\n" for line in lines)


def _heading(analysis: Analysis, bars: ChartedBars, start: int, stop: int, players: list[str]) -> list[str]:
    """The section's name, its bars, and who has its tune if that is not one part throughout."""
    name, first = analysis.sections.get(bars.first + start), analysis.grid.bar_number(bars.first + start)
    remark = (
        "pickup"
        if bars.pickup and stop == 1
        else f"bars {first}-{first + stop - start - 1}"
        if stop - start > 1
        else f"bar {first}"
    )
    bar = analysis.grid.bar[analysis.chart.notes["step"] // STEPS_PER_BEAT] - bars.first
    own = analysis.is_melody & (bar >= start) & (bar < stop)
    if not own.any():
        remark += ", no tune"
    elif len(players) > 1:
        most = int(np.bincount(analysis.song.pitched["part"][own]).argmax())
        remark += f", tune in {part_names(analysis.song)[most]}"
    return [f"[{re.sub(r'[][|#]', ' ', name)}]  # {remark}" if name else f"# {remark}"]


def _symbols(analysis: Analysis, bars: ChartedBars, bar: int) -> str:
    """With the fewest places that show every change."""
    times, grid = bars.eighths[bar], analysis.grid
    chords = dict(zip(times.tolist(), chords_at(analysis.changes, times), strict=True))
    changes = {now for before, now in pairwise(chords) if chords[now] != chords[before]}
    counts = (n for n in (1, 2, len(bars.beats[bar]), len(times)) if n <= len(times))
    slots = next(own for own in (bars.slot_times(bar, n).tolist() for n in counts) if changes <= set(own))
    words = [symbol(chords[time], analysis.key) if time in changes or time == times[0] else HOLD for time in slots]
    is_odd = len(bars.beats[bar]) != len(beat_lengths(*analysis.bars.metre)) and 0 < bar < len(bars.beats) - 1
    length = len(times) / 2 if grid.free_time else float(np.diff(grid.bar_lines[bars.first + bar :][:2])[0])
    return " ".join(["{}/{}".format(*metre_of(length, analysis.bars.metre[1]))] * is_odd + words)
