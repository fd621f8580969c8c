"""The output's tempo map."""

from dataclasses import replace
from itertools import pairwise

import mido
import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.music.array_tools import distinct, joined, median
from tuneit.music.arrays import Floats, Times

RUBATO = 0.25  # the share of its bars in which a song's tempo must change
NEW_TEMPO = 0.18  # in log tempo: a section that differs by less goes on at the tempo before
SHORTEST_TEMPO = 4  # bars
SLOWEST_TEMPO = 2**24 - 1  # the microseconds a quarter note that a file can hold


def with_tempos(analysis: Analysis, times: Times, tempos: Floats) -> Analysis:
    """In quarter notes a minute, in place of the song's own. The first holds from the start."""
    lengths = np.clip(np.rint(6e7 / tempos), 1, SLOWEST_TEMPO).astype(int)
    is_new = np.diff(lengths, prepend=0) != 0
    events = [
        (time, mido.MetaMessage("set_tempo", tempo=length))
        for time, length in zip([0.0, *times[is_new][1:].tolist()], lengths[is_new].tolist(), strict=True)
    ]
    events = [event for event in analysis.song.events if event[1].type != "set_tempo"] + events
    song = replace(analysis.song, events=sorted(events, key=lambda event: event[0]))
    beats = analysis.chart.beats.copy()
    beats["seconds"] = np.diff(song.seconds(analysis.grid.times))
    return replace(analysis, song=song, chart=replace(analysis.chart, beats=beats))


def steadied(analysis: Analysis) -> Analysis:
    """A rubato song gets one tempo a section. Any other keeps its changes, which are meant."""
    grid = analysis.grid
    if grid.free_time or not _is_rubato(analysis):
        return analysis
    pace = np.log(60 * np.diff(grid.times) / np.maximum(analysis.chart.beats["seconds"], 1e-3))
    edges = np.searchsorted(grid.bar, distinct(joined([0, grid.bar[-1] + 1], list(analysis.sections)))).tolist()
    starts = [0]
    for first, stop in pairwise(sorted(set(edges))[1:]):
        is_long = min(grid.bar[stop - 1] + 1 - grid.bar[first], grid.bar[first] - grid.bar[starts[-1]])
        change = median(pace[first:stop]) - median(pace[starts[-1] : first])
        if is_long >= SHORTEST_TEMPO and abs(change) > NEW_TEMPO:
            starts.append(first)
    tempos = np.exp([median(own) for own in np.split(pace, starts[1:])])
    return with_tempos(analysis, grid.times[starts], np.maximum(np.rint(tempos), 1))


def _is_rubato(analysis: Analysis) -> bool:
    events, lines = analysis.song.events_of("set_tempo"), analysis.grid.bar_lines
    changes = [time for (_, before), (time, now) in pairwise(events) if now.tempo != before.tempo]
    return len(distinct(np.searchsorted(lines, changes, "right"))) > max(RUBATO * len(lines), 2)
