"""The song's form: how full each bar should be, which bars repeat, and where the accompaniment rests and ends."""

from dataclasses import dataclass

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.analysis.roles import FILL, MELODY
from tuneit.analysis.step_chart import StepChart
from tuneit.music.array_tools import distinct, is_in, joined, median
from tuneit.music.arrays import Floats, Indices, Mask
from tuneit.music.piano_roll import STEPS_PER_BEAT
from tuneit.music.viterbi import viterbi

LEVEL_ENERGY = np.array([-0.9, 0.0, 0.9])
SMALLEST_CONTRAST = 0.25  # in log energy; a song that varies less than this keeps one level
SWITCH_COST, SWITCH_COST_AT_SECTION = 4.0, 0.5
REPEAT_BARS = 4
SHORTEST_REST, SHORTEST_BARE_REST = 2, 4  # in beats; the accompaniment plays through anything shorter
LONGEST_ENDING = 8
LONGEST_LOOP = 16  # in beats; so short a song is a loop or an excerpt, and gets no ending
INTRO = "Intro"
# What a section's name says of its energy.
NAMED_ENERGY = {"intro": -0.5, "verse": -0.7, "chorus": 1.0, "refrain": 1.0, "solo": 0.5}
FIRST_SECTION, LATER, PER_SEMITONE, PLAN = -0.6, 1.0, 0.25, 0.7
USUAL_SPREAD = 0.7  # of the energy, which puts the quietest and the fullest sections on their own levels
SHORTEST_SECTION = 4  # in bars; a shorter one is not worth a fill


@dataclass(frozen=True, eq=False)
class Form:
    level: Indices  # of each bar
    origin: Indices  # of each bar: the first bar that it repeats, or itself
    phase: Indices  # of each bar: bars since its section began
    arrives: Mask  # of each bar: a section starts here, after another
    resting: Mask  # of each beat
    ending: int | None  # the beat of the final chord


def find_form(analysis: Analysis) -> Form:
    chart = analysis.chart
    bars, resting = np.arange(chart.bar[-1] + 1), _rests(chart, analysis.sections.get(0) == INTRO)
    entry = chart.bar[resting.argmin()]
    starts = is_in(bars, [*analysis.sections, entry])
    phase = bars - np.maximum.accumulate(np.where(starts, bars, 0))
    arrives = starts & (bars > entry + 1)
    firsts = np.flatnonzero(arrives)
    arrives[firsts[np.diff(firsts, prepend=-SHORTEST_SECTION) < SHORTEST_SECTION]] = False
    return Form(_levels(analysis, starts), _origins(chart), phase, arrives, resting, _ending(analysis, resting))


def _levels(analysis: Analysis, starts: Mask) -> Indices:
    """Follow the input's density and loudness, and the plan, changing only for a passage long enough to repay it."""
    chart, bar = analysis.chart, analysis.chart.bar
    of_note, beats = bar[chart.notes["step"] // STEPS_PER_BEAT], np.bincount(bar)
    count = np.bincount(of_note, None, len(beats))
    loudness = np.bincount(of_note, chart.notes["velocity"], len(beats)) / np.maximum(count, 1)
    energy, played = np.log(count / beats + 1) + np.log(loudness + 10), count > 0
    energy = (energy - median(energy[played])) / max(energy[played].std(), SMALLEST_CONTRAST)
    energy = np.clip(energy, -1.5, 1.5) * played + PLAN * _planned_energy(analysis, of_note, len(beats))
    section = np.cumsum(starts)
    means = (np.bincount(section, energy) / np.maximum(np.bincount(section), 1))[section]
    energy += means * (USUAL_SPREAD / np.clip(means.std(), USUAL_SPREAD / 2, USUAL_SPREAD) - 1)
    misfit = (np.clip(energy - energy.mean(), -1.5, 1.5)[:, None] - LEVEL_ENERGY) ** 2
    return viterbi(-misfit, np.where(starts[1:], SWITCH_COST_AT_SECTION, SWITCH_COST).tolist())


def _planned_energy(analysis: Analysis, bar_of_note: Indices, bars: int) -> Floats:
    """What an arranger would do with the lead sheet alone: start low, build, and lift where the tune is high."""
    names, energy = list(analysis.sections.values()), np.zeros(bars)
    if len(names) < 2:
        return energy
    section = np.maximum(np.searchsorted(list(analysis.sections), np.arange(bars), "right") - 1, 0)
    kind = np.unique(names, return_inverse=True)[1][section]
    pitch, of_note = analysis.chart.notes["pitch"][analysis.is_melody], kind[bar_of_note[analysis.is_melody]]
    if len(pitch):
        height = np.bincount(of_note, pitch - pitch.mean(), len(names)) / (np.bincount(of_note, None, len(names)) + 1)
        energy += np.clip(PER_SEMITONE * height, -1, 1)[kind]
    words = [name.casefold().strip("[] 0123456789") for name in names]
    energy += np.array([NAMED_ENERGY.get(word, 0.0) for word in words])[section]
    # The bar after the tune's first note, which may be only a pickup.
    first_sung = section[min(bar_of_note[analysis.is_melody.argmax()] + 1, bars - 1)]
    return energy + FIRST_SECTION * (section <= first_sung) + LATER * (section / (len(names) - 1) - 0.5)


def _origins(chart: StepChart) -> Indices:
    """Bars repeat when their tune does for several bars, or their chords if there is no tune."""
    melody = chart.notes.compress(chart.notes["role"] == MELODY)
    events = distinct(melody["step"].astype(np.int64) * 128 + melody["pitch"])
    edges = np.flatnonzero(np.diff(chart.bar, prepend=-1, append=-1))
    starts = edges * STEPS_PER_BEAT * 128
    cuts = np.searchsorted(events, starts)
    looks = [
        (events[cuts[bar] : cuts[bar + 1]] - starts[bar]).tobytes()
        or chart.harmony["chord"][edges[bar] : edges[bar + 1]].tobytes()
        for bar in range(len(edges) - 1)
    ]
    origin = np.arange(len(looks))
    first_seen: dict[tuple[bytes, ...], int] = {}
    for bar in range(len(looks) - REPEAT_BARS + 1):
        first = first_seen.setdefault(tuple(looks[bar : bar + REPEAT_BARS]), bar)
        if first + REPEAT_BARS <= bar:
            origin[bar : bar + REPEAT_BARS] = origin[first : first + REPEAT_BARS]
    return origin


def _rests(chart: StepChart, has_intro: bool) -> Mask:
    heard, is_support = chart.beats["heard"].copy(), chart.notes["role"] > FILL
    heard[: has_intro * (int(chart.notes["step"].min()) // STEPS_PER_BEAT + 1)] = True
    run = np.cumsum(np.diff(heard, prepend=heard[0]))
    shortest = SHORTEST_REST if is_support.mean() > 0.05 else SHORTEST_BARE_REST
    resting = ~heard & ((np.bincount(run)[run] >= shortest) | (run == 0) | (run == run[-1]))
    # A pickup leads in alone.
    first = int(heard.argmax())
    downbeat = first + int((chart.beats["position"][first:] == 0).argmax())
    is_pickup = chart.beats["position"][first] > 0 or chart.beats["bar_beats"][first] < median(chart.beats["bar_beats"])
    if is_pickup and downbeat == first:
        downbeat += int(chart.beats["bar_beats"][first])
    if is_pickup and not (chart.notes["step"][is_support] < downbeat * STEPS_PER_BEAT).any() and heard[downbeat:].any():
        resting[:downbeat] = True
    return resting


def _ending(analysis: Analysis, resting: Mask) -> int | None:
    """The last downbeat or change of chord that a note of the input starts on or leads into."""
    chart, playing = analysis.chart, np.flatnonzero(~resting)
    if not len(playing) or playing[-1] < LONGEST_LOOP:
        return None
    last = min((int(chart.notes["step"].max()) + 2) // STEPS_PER_BEAT, int(playing[-1]))
    enters = joined(True, resting[:-1])
    starts = np.ceil(analysis.grid.in_beats(np.array([time for time, chord in analysis.changes if chord])) - 0.05)
    changes = is_in(np.arange(len(resting)), starts)
    # The band's last chord is the song's own, however late that comes.
    last = int(np.flatnonzero(changes & ~resting).max(initial=last))
    anchors = np.flatnonzero((changes | (chart.beats["position"] == 0) | enters) & ~resting)
    return max(int(anchors[anchors <= max(last, anchors[0])][-1]), last - LONGEST_ENDING)
