"""The style of a user's example."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.analysis.melody import names_a_melody
from tuneit.analysis.pulse import on_grid, recounted
from tuneit.analysis.roles import find_roles
from tuneit.errors import UsageError
from tuneit.music.array_tools import distinct, is_in
from tuneit.music.grid import bar_range
from tuneit.music.instruments import instrument
from tuneit.music.piano_roll import STEPS_PER_BEAT
from tuneit.styles.bar_vectors import BarVectors, unit
from tuneit.styles.extract import extract_style
from tuneit.styles.style import Style
from tuneit.styles.transcription import transcribe

# An ostinato keeps one rhythm and contour, as a cosine between bars, and seldom moves by step.
ONE_FIGURE, FEW_STEPS = 0.75, 0.35


def example_style(analysis: Analysis, bars: str | tuple[int, int] | None = None) -> Style:
    """From the whole song, or from those bars, as a DAW numbers them."""
    if _has_ostinato_for_tune(analysis):
        analysis = on_grid(
            analysis, analysis.grid, find_roles(analysis.song.pitched, np.zeros_like(analysis.is_melody))
        )
    song, name, allowed = transcribe(analysis), analysis.song.name, None
    if bars is not None:
        first, last = bar_range(bars, analysis.grid, name)
        starts = recounted(analysis).grid.times[BarVectors.of(song).first_beats] + 0.1
        allowed = (starts >= analysis.grid.numbered_bars[first - 1]) & (starts < analysis.grid.numbered_bars[last])
    style = extract_style(song, f"like {Path(name).stem}", allowed)
    if style is None:
        place = f" in bars {first}-{last}" if bars is not None else ""
        raise UsageError(f"{name}: has no style to learn{place}; an example needs two bars or more of bass or chords")
    # A sequencer's stand-in for a singer may be too slow or too soft to carry another tune.
    leads = [lead for lead in style.leads if instrument(lead[0]).family not in ("Pad", "Bass")]
    return replace(style, leads=leads)


def _has_ostinato_for_tune(analysis: Analysis) -> bool:
    """In a backing track, the figure that stands out most is taken for a melody, but it belongs to the style."""
    tune, grid = analysis.chart.notes[analysis.is_melody], analysis.grid
    tracks = distinct(analysis.song.pitched["track"][analysis.is_melody]).tolist()
    if len(tune) < 2 or analysis.is_melody.all() or any(names_a_melody(analysis.song.track_name(n)) for n in tracks):
        return False
    beat, step = np.divmod(tune["step"], STEPS_PER_BEAT)
    rhythms = np.zeros((grid.bar[-1] + 1, grid.bar_beats.max() * STEPS_PER_BEAT, 3))
    moves = np.diff(tune["pitch"], prepend=tune["pitch"][0])
    rhythms[grid.bar[beat], grid.position[beat] * STEPS_PER_BEAT + step, np.sign(moves)] = 1
    figures = unit(rhythms[rhythms.any(axis=(1, 2))].reshape(-1, rhythms[0].size))
    steps = is_in(np.abs(moves), (1, 2)).mean()
    return bool(np.mean(figures @ unit(figures.sum(axis=0))) >= ONE_FIGURE and steps < FEW_STEPS)
