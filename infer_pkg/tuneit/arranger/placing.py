"""Places a style's figures along a song and bends them to its bars, chords, rests and ending."""

import numpy as np

from tuneit.analysis.roles import MELODY
from tuneit.analysis.step_chart import StepChart
from tuneit.arranger.form import Form
from tuneit.arranger.sketch import (
    BASS_DEGREE,
    BASS_HEIGHT,
    BASS_LENGTH,
    CHORD_HIGH,
    CHORD_LENGTH,
    CHORD_LOW,
    CHORD_SIZE,
    FOUNDATION,
    OTHER_TONE,
    PASSING,
    PUSHED,
    is_pushed,
    steps_until,
)
from tuneit.music.arrays import (
    Floats,
    Indices,
    Ints,
    Mask,
    Sketch,
)
from tuneit.music.piano_roll import LOWEST_PITCH, PITCHES, STEPS_PER_BEAT, roll_row
from tuneit.styles.style import FIGURE_BARS, Style

BASS_COLUMNS = slice(BASS_LENGTH, BASS_HEIGHT + 1)
CHORD_COLUMNS = slice(CHORD_SIZE, CHORD_HIGH + 1)
# (beats in the figure's bar, beats in the song's group) to the figure's beat for each of the group's.
BEAT_CHOICE = {(4, 4): (0, 1, 2, 3), (4, 3): (0, 1, 3, 3), (3, 3): (0, 1, 2, 2), (3, 4): (0, 1, 2, 1)}
LOWEST_CEILING = 62 - LOWEST_PITCH  # chords squeezed under this would be mud
LOWEST_FLOOR = 46 - LOWEST_PITCH
LOW_TUNE = 58 - LOWEST_PITCH  # there is no room for chords under this
TUNE_BARS, SHORTEST_LOW_PASSAGE = 7, 8
SHALLOW_DIP = 3  # in semitones


def place_style(style: Style, chart: StepChart, form: Form, offbeat: Floats) -> tuple[Sketch, Mask]:
    """The song's sketch, and the steps whose chord only carries on an earlier one through a change of harmony.

    `offbeat` is where each beat of the output will have its second eighth.
    """
    by_beat = style.figures.reshape(len(style.figures), -1, STEPS_PER_BEAT, style.figures.shape[2])
    beats = by_beat[form.level[chart.bar], _figure_beats(style, chart, form)]
    _thin_uneven_beats(beats, chart.beats["ternary"], offbeat)
    sketch = beats.reshape(chart.steps, -1)
    if form.ending is not None:
        _end(sketch, style.figures[form.level[-1]], form.ending * STEPS_PER_BEAT)
    resting = np.repeat(form.resting, STEPS_PER_BEAT)
    sketch[resting] = 0
    changes = chart.harmony["change"] | np.append(True, form.resting[:-1])
    _follow_with_bass(sketch, style, np.flatnonzero(changes & ~form.resting) * STEPS_PER_BEAT, steps_until(changes))
    unstruck = sketch[:, CHORD_SIZE] == 0
    _follow_with_chords(sketch, steps_until(changes | form.resting), resting)
    for length in (BASS_LENGTH, CHORD_LENGTH):
        sketch[:, length] = np.minimum(sketch[:, length], steps_until(form.resting))
    _stay_under_lead(sketch, chart)
    _clear_low_tune(sketch, chart)
    return sketch, unstruck & (sketch[:, CHORD_SIZE] > 0)


def _figure_beats(style: Style, chart: StepChart, form: Form) -> Indices:
    position, bar_beats, phase = chart.beats["position"], chart.beats["bar_beats"], form.phase[chart.bar]
    # Long bars divide into groups of three or four beats, and short bars join into fours.
    group = np.where((bar_beats % 3 == 0) | (bar_beats == 5), 3, 4)
    count = phase * np.where(bar_beats <= 2, bar_beats, -(-bar_beats // group) * group) + position
    choice = np.array([BEAT_CHOICE[style.bar_beats, 3], BEAT_CHOICE[style.bar_beats, 4]])
    return count // group % FIGURE_BARS * style.bar_beats + choice[group - 3, count % group]


def _thin_uneven_beats(beats: Sketch, ternary: Mask, offbeat: Floats) -> None:
    """A beat in threes has no fourth step, and a swung one has a second only in a triplet.

    A dropped last step moves to the off-beat.
    """
    uneven = offbeat > 0.6
    for columns in (BASS_COLUMNS, CHORD_COLUMNS):
        beats[uneven & ~ternary & (beats[:, 2, columns.start] == 0), 1, columns] = 0
        vacant = uneven & (beats[:, 2, columns.start] == 0)
        beats[vacant, 2, columns] = beats[vacant, 3, columns]
    beats[uneven, 3] = 0


def _end(sketch: Sketch, figure: Sketch, step: int) -> None:
    """One held chord over its bass note."""
    chords = figure[figure[:, CHORD_SIZE] > 0]
    for length in (BASS_LENGTH, CHORD_LENGTH):
        sketch[:step, length] = np.minimum(sketch[:step, length], np.arange(step, 0, -1))
    sketch[step:] = 0
    held, high = min(len(sketch) - step, 4 * 16), chords[:, CHORD_HIGH].max()
    sketch[step, BASS_COLUMNS] = held, FOUNDATION, figure[0, BASS_HEIGHT]
    sketch[step, CHORD_COLUMNS] = (
        max(chords[:, CHORD_SIZE].max(), 3),
        held,
        min(chords[:, CHORD_LOW].min(), high - 9),
        high,
    )


def _follow_with_bass(sketch: Sketch, style: Style, changes: Indices, until_change: Ints) -> None:
    """The bass states each new chord as it arrives."""
    length, steps = sketch[:, BASS_LENGTH], np.arange(len(sketch))
    latest = np.maximum.accumulate(np.where(length > 0, steps, 0))
    missing = changes[length[changes] == 0]
    length[missing] = np.maximum(latest[missing] + length[latest[missing]] - missing, style.figures[1, 0, BASS_LENGTH])
    sketch[missing, BASS_HEIGHT] = style.figures[1, 0, BASS_HEIGHT]
    sketch[changes, BASS_DEGREE] = FOUNDATION
    onsets = np.flatnonzero(length)
    gap = np.diff(onsets, append=len(sketch))
    length[onsets] = np.minimum(length[onsets], np.minimum(gap, until_change[onsets]))
    # A passing note must have somewhere to pass to.
    sketch[onsets[(sketch[onsets, BASS_DEGREE] == PASSING) & (gap > STEPS_PER_BEAT)], BASS_DEGREE] = OTHER_TONE


def _follow_with_chords(sketch: Sketch, until_change: Ints, resting: Mask) -> None:
    """A chord held across a change stops there and is struck again, unless it was the new chord played early."""
    length = sketch[:, CHORD_LENGTH]
    arrival = np.minimum(np.arange(len(sketch)) + until_change, len(sketch) - 1)
    sketch[:, PUSHED] = is_pushed(length, until_change) & ~resting[arrival] & (sketch[:, CHORD_SIZE] > 1)
    room = until_change + sketch[:, PUSHED] * until_change[arrival]
    while len(crossing := np.flatnonzero(length > room)):
        left, target = length[crossing] - room[crossing], np.minimum(crossing + room[crossing], len(sketch) - 1)
        length[crossing] = room[crossing]
        again = (left >= 2) & ~resting[target] & (sketch[target, CHORD_SIZE] == 0)
        sketch[target[again], CHORD_COLUMNS] = sketch[crossing[again], CHORD_COLUMNS]
        length[target[again]] = left[again]


def _stay_under_lead(sketch: Sketch, chart: StepChart) -> None:
    """Lower each bar's chords as one, so that the figure keeps its shape."""
    bar, lead = np.repeat(chart.bar, STEPS_PER_BEAT), chart.lead
    struck, bars = np.flatnonzero(sketch[:, CHORD_SIZE]), bar[-1] + 1
    count = np.bincount(bar[lead["step"]], None, bars)
    if not count.any():
        return
    height = np.bincount(bar[lead["step"]], roll_row(lead["pitch"]), bars)[count > 0] / count[count > 0]
    ceiling = np.maximum(np.interp(np.arange(bars), np.flatnonzero(count), height) - 3, LOWEST_CEILING)
    top = np.zeros(bars, np.int16)
    np.maximum.at(top, bar[struck], sketch[struck, CHORD_HIGH])
    drop = np.maximum(top - ceiling, 0).astype(np.int16)[bar[struck]]
    low, high = sketch[struck, CHORD_LOW], sketch[struck, CHORD_HIGH]
    sketch[struck, CHORD_LOW] = np.maximum(low - drop, np.minimum(low, LOWEST_FLOOR))
    sketch[struck, CHORD_HIGH] = np.maximum(high - drop, sketch[struck, CHORD_LOW] + np.minimum(high - low, 7))


def _clear_low_tune(sketch: Sketch, chart: StepChart) -> None:
    """In a passage whose tune lies low, the chords go above it and the bass keeps below."""
    bar, tune = np.repeat(chart.bar, STEPS_PER_BEAT), chart.notes[chart.notes["role"] == MELODY]
    total, count = (
        np.convolve(np.bincount(bar[tune["step"]], weights, bar[-1] + 1), np.ones(TUNE_BARS))[TUNE_BARS // 2 :]
        for weights in (roll_row(tune["pitch"]), None)
    )
    height = (total / np.maximum(count, 1))[bar]
    is_low = (count[bar] > 0) & (height < LOW_TUNE)
    # A tune that only dips for a moment would make the chords leap up and back.
    passage = np.cumsum(np.diff(is_low, prepend=False))
    lasts = np.bincount(passage, np.diff(bar, prepend=-1))[passage] >= min(SHORTEST_LOW_PASSAGE, bar[-1] + 1)
    is_low &= lasts | np.isin(passage, passage[is_low & (height < LOW_TUNE - SHALLOW_DIP)])
    struck = np.flatnonzero(is_low & (sketch[:, CHORD_SIZE] > 0))
    bottom = np.full(bar[-1] + 1, PITCHES)
    np.minimum.at(bottom, bar[struck], sketch[struck, CHORD_LOW])
    rise = np.maximum(height[struck] + 3 - bottom[bar[struck]], 0).astype(np.int16)
    sketch[struck, CHORD_LOW : CHORD_HIGH + 1] += rise[:, None]
    sketch[is_low, BASS_HEIGHT] = np.minimum(sketch[is_low, BASS_HEIGHT], np.maximum(height[is_low] - 12, 6))
