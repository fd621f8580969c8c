"""The figure book of a genre: styles of accompaniment, each with a soft, a medium and a full two-bar figure."""

import json
import zlib
from dataclasses import asdict, dataclass, field
from functools import cached_property

import numpy as np

from tuneit.analysis.step_chart import StepChart
from tuneit.arranger.sketch import BASS_LENGTH, CHORD_SIZE, SKETCH_COLUMNS
from tuneit.music.arrays import (
    Floats,
    Sketch,
)
from tuneit.music.piano_roll import STEPS_PER_BEAT

LEVELS = 3
FIGURE_BARS = 2
FEWEST_TAKES = 4
TEMPO_SPREAD = 0.25  # in log tempo
UNSUITABLE = 1e-4
IN_THREE = " in three"
FASTEST = 10.5  # strikes a second, for a figure taken faster than its own song took it


@dataclass(frozen=True)
class Style:
    figures: Sketch  # (levels, steps, sketch columns)
    tempo: float
    pedal: bool
    # How often to use it, by the genre that the song comes from and whether its bars have three beats.
    weights: dict[str, float] = field(default_factory=dict)
    # How much its chords favour seconds and sevenths, in the unit of the generator's scores.
    tension: float = 0.0

    @property
    def bar_beats(self) -> int:
        return self.figures.shape[1] // (FIGURE_BARS * STEPS_PER_BEAT)

    @cached_property
    def strikes_a_beat(self) -> float:
        return float(self.figures[..., [BASS_LENGTH, CHORD_SIZE]].any(axis=2).mean(axis=1).max() * STEPS_PER_BEAT)


def is_in_three(chart: StepChart) -> bool:
    return bool(np.mean(chart.beats["bar_beats"] % 3 == 0) > 0.5)


def occasion(source: str, in_three: bool) -> str:
    """The key of a style's weight."""
    return f"{source}{IN_THREE * in_three}"


def suitability(styles: list[Style], chart: StepChart) -> Floats:
    """How well each style suits the song's tempo."""
    distance = np.log(np.array([style.tempo for style in styles]) / chart.tempo) / TEMPO_SPREAD
    is_rushed = (np.array([style.strikes_a_beat for style in styles]) * chart.tempo / 60 > FASTEST) & (distance < 0)
    return np.where(is_rushed, UNSUITABLE, 1) / (1 + distance**2 / 4) ** 3


def suitable_styles(styles: list[Style], chart: StepChart, source: str | None) -> list[Style]:
    """In an order drawn for this song. A seed counts down it, so that different seeds give different styles."""
    known, in_three = {key for style in styles for key in style.weights}, is_in_three(chart)
    same_metre = {key for key in known if key.endswith(IN_THREE) == in_three}
    keys = sorted(known & {occasion(source or "", in_three)} or same_metre or known)
    odds = suitability(styles, chart) * [sum(style.weights.get(key, 0) for key in keys) for style in styles]
    rng = np.random.default_rng(zlib.crc32(np.unique(chart.lead["step"] * 128 + chart.lead["pitch"]).tobytes()))
    order = np.argsort(-odds / rng.exponential(size=len(styles)))
    # Far down the order lie the styles that do not suit the song.
    good = max(round(odds.sum() ** 2 / np.sum(odds**2) / 2), min(int(np.count_nonzero(odds)), FEWEST_TAKES))
    return [styles[number] for number in order[:good]]


def styles_to_json(styles: list[Style]) -> str:
    rows = [asdict(style) | {"figures": style.figures.ravel().tolist()} for style in styles]
    return json.dumps(rows, separators=(",", ":"))


def styles_from_json(text: str) -> list[Style]:
    return [
        Style(**row | {"figures": np.array(row["figures"], np.int16).reshape(LEVELS, -1, SKETCH_COLUMNS)})
        for row in json.loads(text)
    ]
