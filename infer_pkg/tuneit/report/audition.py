"""The page that plays one passage of a song in many styles."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.arranger.arranger import arrange
from tuneit.arranger.settings import Settings
from tuneit.midi.parts import find_parts
from tuneit.music.arrays import Times
from tuneit.music.piano_roll import STEPS_PER_BEAT
from tuneit.music.text import printable
from tuneit.report.assemble import HERE, assemble
from tuneit.report.song_data import our_melody, song_data
from tuneit.runtime.model import Model

CHORUS = re.compile(r"\W*(chorus|refrain)", re.IGNORECASE)
FEWEST_BARS, MOST_BARS = 8, 16


@dataclass(frozen=True)
class Take:
    label: str
    genre: str
    settings: Settings
    command: str


def chorus(analysis: Analysis) -> tuple[int, int]:
    """The first and last bar, from 1, of the section that is called so or else is fullest and comes most often."""
    grid, notes, lines = analysis.grid, analysis.chart.notes, analysis.grid.numbered_bars
    bar = grid.bar[notes["step"] // STEPS_PER_BEAT]
    energy, has_tune = np.bincount(bar, notes["velocity"]), np.bincount(bar, analysis.is_melody) > 0
    starts, names = (
        [start for start in analysis.sections if start < len(energy)] or [0],
        list(analysis.sections.values()),
    )
    spans = [slice(*span) for span in pairwise([*starts, len(energy)]) if span[1] > span[0]]

    def worth(span: slice) -> tuple[bool, float]:
        name = analysis.sections.get(span.start, "")
        size = min(span.stop - span.start, FEWEST_BARS) * names.count(name) ** 0.5
        return bool(CHORUS.match(name)), size * energy[span].mean() * (has_tune[span].mean() + 0.1)

    best = max(spans, key=worth)
    first = grid.bar_number(best.start)
    return first, min(first + int(np.clip(best.stop - best.start, FEWEST_BARS, MOST_BARS)), len(lines)) - 1


def take_data(take: Take, analysis: Analysis, model: Model, bars: tuple[int, int]) -> dict[str, Any]:
    """The passage is cut from the whole arrangement, so that it is what the take's command writes."""
    song = find_parts(arrange(analysis, model.generator(take.genre), take.settings).song)
    played = our_melody(song)
    is_melody = np.zeros(len(song.pitched), bool) if played is None else played
    return song_data(song, is_melody, analysis, _lines(analysis, bars), take.label) | {
        "command": printable(take.command)
    }


def audition_page(analysis: Analysis, bars: tuple[int, int], takes: Iterable[dict[str, Any]]) -> bytes:
    original = song_data(analysis.song, analysis.is_melody, analysis, _lines(analysis, bars), "original")
    data = {
        "songs": [original | {"command": ""}, *takes],
        "firstBar": bars[0],
        "loops": True,
        "passage": "Bars {} to {}".format(*bars),
    }
    return assemble(HERE / "audition.html", [HERE / "roll.js", HERE / "transport.js", HERE / "audition.js"], data)


def _lines(analysis: Analysis, bars: tuple[int, int]) -> Times:
    return analysis.grid.numbered_bars[bars[0] - 1 : bars[1] + 1]
