"""Tries every style on a medley of other genres' songs, to learn what each does to real music."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuneit.analysis.analyse import Analysis
from tuneit.analysis.bars import Bars
from tuneit.analysis.roles import MELODY
from tuneit.analysis.step_chart import StepChart
from tuneit.analysis.swing import Subdivision
from tuneit.arranger.form import find_form
from tuneit.arranger.generators import SheetGenerator
from tuneit.music.arrays import (
    Features,
    Floats,
    Phrases,
    Probabilities,
)
from tuneit.music.grid import Grid
from tuneit.music.measures import harmony_kept
from tuneit.music.piano_roll import PHRASE_BEATS, STEPS_PER_BEAT, is_played, phrases, piano_roll, sixteenths
from tuneit.music.song import Song
from tuneit.performance.feel import Feel, Timing, find_timing
from tuneit.performance.mixing import mix
from tuneit.runtime.classifier import Classifier
from tuneit.styles.style import Style, suitability
from tuneit_train.evaluation.flaws import flaws
from tuneit_train.evaluation.texture import texture


@dataclass(frozen=True)
class Profile:
    """Means over some phrases. Without a critic all but the texture are empty."""

    texture: dict[str, float]
    verdicts: Probabilities  # the critic's probability for each genre
    features: Features
    products: Floats  # of each pair of features


@dataclass(frozen=True)
class Trials:
    """One row a style."""

    profiles: list[Profile]
    harmony: Floats
    suitability: Floats  # (styles, songs of the source genre)


def profile(cut: Phrases, critic: Classifier | None) -> Profile:
    measures = {name: float(values.mean()) for name, values in (texture(cut) | flaws(cut)).items()}
    del measures["seams"]  # a medley is all seams
    if critic is None:
        return Profile(measures, np.zeros(0), np.zeros(0), np.zeros((0, 0)))
    probabilities, features = critic.probabilities_and_features(cut)
    return Profile(measures, probabilities.mean(axis=0), features.mean(axis=0), features.T @ features / len(cut))


def audition(
    styles: list[Style],
    generator: SheetGenerator,
    analyses: list[Analysis],
    excerpts: int,
    critic: Classifier | None,
    rng: np.random.Generator,
) -> Trials:
    """Each call draws new excerpts, so that no style wins by suiting a few."""
    profiles, harmony = [], []
    timing = medley([analyses[row] for row in rng.permutation(len(analyses))[:excerpts]], generator.feel, rng)
    form, before = find_form(timing.analysis.chart), sixteenths(timing.analysis.song.pitched)
    for style in styles:
        parts = mix(form, timing, generator.write_in(style, form, timing), 1.0, np.zeros(len(before), bool))
        after = sixteenths(np.concatenate(list(parts.values())))
        cut = phrases(piano_roll(after))
        profiles.append(profile(cut[is_played(cut)], critic))
        harmony.append(harmony_kept(before, after))
    fits = np.column_stack([suitability(styles, analysis.chart) for analysis in analyses])
    return Trials(profiles, np.array(harmony), fits)


def medley(analyses: list[Analysis], feel: Feel | None, rng: np.random.Generator) -> Timing:
    """About four bars of each song, joined as one song with each excerpt's own analysis and swing."""
    excerpts = [(analysis, *_excerpt(analysis, rng)) for analysis in analyses]
    # Excerpts of exactly one phrase go first, which keeps most bar lines on the edges of the phrases.
    excerpts.sort(key=lambda item: item[0].grid.times[item[2]] - item[0].grid.times[item[1]] != PHRASE_BEATS)
    notes, chart_notes, times, beats = [], [], [np.zeros(1)], 0
    for analysis, first, stop in excerpts:
        steps, shift = analysis.chart.notes["step"], times[-1][-1] - analysis.grid.times[first]
        inside = (steps >= first * STEPS_PER_BEAT) & (steps < stop * STEPS_PER_BEAT)
        own, charted = analysis.song.pitched[inside], analysis.chart.notes[inside]
        for edge in ("start", "end", "held"):
            own[edge] = np.clip(own[edge], *analysis.grid.times[[first, stop]]) + shift
        charted["length"] = np.minimum(charted["length"], stop * STEPS_PER_BEAT - charted["step"])
        charted["step"] += (beats - first) * STEPS_PER_BEAT
        notes.append(own)
        chart_notes.append(charted)
        times.append(analysis.grid.times[first + 1 : stop + 1] + shift)
        beats += stop - first

    def join(part: str, name: str) -> NDArray[Any]:
        return np.concatenate(
            [getattr(getattr(analysis, part), name)[first:stop] for analysis, first, stop in excerpts]
        )

    chart = StepChart(np.concatenate(chart_notes), join("chart", "beats"), join("chart", "harmony"))
    chart.harmony["change"][np.cumsum([0] + [stop - first for _, first, stop in excerpts[:-1]])] = True
    grid = Grid(np.concatenate(times), join("grid", "position"), join("grid", "bar_beats"), join("grid", "compound"))
    subdivision = Subdivision(*(join("subdivision", field.name) for field in fields(Subdivision)))
    timings = [(find_timing(analysis, feel, 1.0), slice(first, stop)) for analysis, first, stop in excerpts]
    return Timing(
        Analysis(Song(np.concatenate(notes), length=float(grid.times[-1])), Bars(grid, (4, 4)), subdivision, chart),
        np.concatenate([timing.before[beats] for timing, beats in timings]),
        np.concatenate([timing.after[beats] for timing, beats in timings]),
    )


def _excerpt(analysis: Analysis, rng: np.random.Generator) -> tuple[int, int]:
    grid, notes = analysis.grid, analysis.song.pitched
    bars = np.append(np.flatnonzero(grid.position == 0), len(grid))
    around = min(rng.choice(notes["start"][analysis.chart.notes["role"] == MELODY]), notes["end"].max() - PHRASE_BEATS)
    first = bars[max(np.searchsorted(grid.times[bars], around, "right") - 1, 0)]
    lengths = grid.times[bars] - grid.times[first]
    ends = bars[(lengths >= PHRASE_BEATS) & (lengths % 1 == 0) & (lengths < 2 * PHRASE_BEATS)]
    return int(first), int(ends[0] if len(ends) else min(first + PHRASE_BEATS, len(grid)))
