"""The figure book of a genre: styles of accompaniment, each with a soft, a medium and a full two-bar figure."""

import json
import zlib
from dataclasses import asdict, dataclass, field
from functools import cached_property

import numpy as np

from tuneit.analysis.chart import Chart
from tuneit.arrange.sketch import BASS_LENGTH, CHORD_SIZE, SKETCH_COLUMNS
from tuneit.roll import STEPS_PER_BEAT
from tuneit.song import Array

LEVELS = 3
FIGURE_BARS = 2
TEMPO_SPREAD = 0.25  # in log tempo
WALTZ_IN_TRIPLE_TIME, UNSUITABLE = 4.0, 1e-4
FASTEST = 10.5  # strikes a second, for a figure taken faster than its own song took it


@dataclass(frozen=True)
class Style:
    figures: Array  # (levels, steps, sketch columns)
    tempo: float
    pedal: bool
    # How often to use it, by the genre that the song comes from.
    weights: dict[str, float] = field(default_factory=dict)

    @property
    def bar_beats(self) -> int:
        return self.figures.shape[1] // (FIGURE_BARS * STEPS_PER_BEAT)

    @cached_property
    def strikes_a_beat(self) -> float:
        return float(self.figures[..., [BASS_LENGTH, CHORD_SIZE]].any(axis=2).mean(axis=1).max() * STEPS_PER_BEAT)


def suitability(styles: list[Style], chart: Chart) -> Array:
    """How well each style's tempo and metre suit the song."""
    distance = np.log(np.array([style.tempo for style in styles]) / chart.tempo) / TEMPO_SPREAD
    in_three = np.mean(chart.beats["bar_beats"] % 3 == 0) > 0.5
    is_waltz = np.array([style.bar_beats == 3 for style in styles])
    metre = np.where(is_waltz, WALTZ_IN_TRIPLE_TIME if in_three else UNSUITABLE, 1)
    is_rushed = (np.array([style.strikes_a_beat for style in styles]) * chart.tempo / 60 > FASTEST) & (distance < 0)
    return metre * np.where(is_rushed, UNSUITABLE, 1) / (1 + distance**2 / 4) ** 3


def choose_style(styles: list[Style], chart: Chart, source: str | None, seed: int) -> Style:
    """The seed counts down an order drawn for this song, so that different seeds give different styles."""
    weights = [style.weights.get(source or "", np.mean(list(style.weights.values()) or [1.0])) for style in styles]
    odds = suitability(styles, chart) * weights
    rng = np.random.default_rng(zlib.crc32(np.unique(chart.lead["step"] * 128 + chart.lead["pitch"]).tobytes()))
    order = np.argsort(rng.exponential(size=len(styles)) / odds)
    # Far down the order lie the styles that do not suit the song.
    good = max(round(odds.sum() ** 2 / np.sum(odds**2) / 2), min(len(styles), 2))
    return styles[order[seed % good]]


def styles_to_json(styles: list[Style]) -> str:
    rows = [asdict(style) | {"figures": style.figures.ravel().tolist()} for style in styles]
    return json.dumps(rows, separators=(",", ":"))


def styles_from_json(text: str) -> list[Style]:
    return [
        Style(**row | {"figures": np.array(row["figures"], np.int16).reshape(LEVELS, -1, SKETCH_COLUMNS)})
        for row in json.loads(text)
    ]
