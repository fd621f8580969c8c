"""Picks pitches from the generator's scores, one note after another, so that they also agree with each other."""

import numpy as np

from tuneit.analysis.chart import Chart
from tuneit.analysis.harmony import CHORD_ROOT, CHORD_TONES, SCALES
from tuneit.arrange.sheet import CHROMA
from tuneit.arrange.sketch import (
    BASS_DEGREE,
    BASS_LENGTH,
    CHORD_HIGH,
    CHORD_LENGTH,
    CHORD_LOW,
    CHORD_SIZE,
    FIFTH,
    FOUNDATION,
    OTHER_TONE,
    PASSING,
    PUSHED,
)
from tuneit.roll import LOWEST_PITCH, PITCHES, STEPS_PER_BEAT, roll_row, sounding, step_notes
from tuneit.song import Array

# Costs are in the unit of the generator's scores: natural log of probability.
FORBIDDEN = 30.0
SEMITONE, MINOR_NINTH, DOUBLING, MUD = 9.0, 3.0, 0.8, 2.5
ABOVE_LEAD, OUTSIDE_BAND, STALLED = 2.5, 0.35, 4.0
MATCH_CHROMA, COMMON_TONE = 7.0, 1.5
BETTER_SILENT = -14.0
LEAP = 0.2

ROWS = np.arange(PITCHES)
CLASSES = ROWS % 12
BASS_RANGE = (ROWS >= 28 - LOWEST_PITCH) & (ROWS <= 60 - LOWEST_PITCH)
_APART = np.abs(ROWS[:, None] - ROWS)
_IS_LOW = np.minimum(ROWS[:, None], ROWS) < 48 - LOWEST_PITCH
CLASH = (SEMITONE * (_APART == 1) + MINOR_NINTH * ((_APART % 12 == 1) & (_APART > 1))).astype(np.float32)
TOGETHER = (CLASH + DOUBLING * (_APART % 12 == 0) + MUD * (_IS_LOW & (_APART < 5)) + 0.7 * (_APART == 2)).astype(
    np.float32
)
STRUCK_TOGETHER = TOGETHER + np.float32(10 * FORBIDDEN) * (_APART == 0)
LEAPS = (LEAP * np.maximum(_APART - 7, 0) + 2.0 * (_APART > 12)).astype(np.float32)
SAME_ROW = (_APART == 0).astype(np.float32)


def voice_bass(chart: Chart, sketch: Array, planes: Array, lead: Array, scores: Array) -> Array:
    steps = np.flatnonzero(sketch[:, BASS_LENGTH])
    length, degree, beat = sketch[steps, BASS_LENGTH], sketch[steps, BASS_DEGREE], steps // STEPS_PER_BEAT
    under = chart.harmony[beat]
    tones, foundation = CHORD_TONES[under["chord"]], np.eye(12, dtype=bool)[under["bass"]]
    pillars = np.isin((np.arange(12) - CHORD_ROOT[under["chord"]][:, None]) % 12, (0, 7))
    passing = _colours(chart, planes, beat) | (planes[beat, :, CHROMA] > 0.15)
    misfit = np.select(
        [degree[:, None] == kind for kind in (FOUNDATION, FIFTH, OTHER_TONE, PASSING)],
        [
            FORBIDDEN * ~foundation,
            FORBIDDEN * ~tones + 2 * ~pillars,
            FORBIDDEN * ~tones,
            FORBIDDEN * ~(tones | passing),
        ],
    )
    present = _share_of_span(lead, steps, length)
    fit = scores[steps] - misfit[:, CLASSES] - 2 * FORBIDDEN * ~BASS_RANGE - present @ CLASH
    fit -= 3 * ABOVE_LEAD * np.minimum(np.cumsum(present, axis=1), 1)

    # A passing note is chosen last, as a step towards the note that follows it.
    rows, previous = np.zeros(len(steps), int), None
    for note in np.flatnonzero(degree != PASSING).tolist():
        rows[note] = previous = (fit[note] if previous is None else fit[note] - LEAPS[previous]).argmax()
    for note in np.flatnonzero(degree == PASSING)[::-1].tolist():
        away = _APART[rows[min(note + 1, len(rows) - 1)]]
        rows[note] = (fit[note] - 1.5 * np.abs(away - 1.5) - STALLED * (away == 0)).argmax()
    return step_notes(steps, steps + length, rows + LOWEST_PITCH)


def voice_chords(
    chart: Chart, sketch: Array, planes: Array, lead: Array, scores: Array, bass: Array, carried_on: Array
) -> Array:
    steps = np.flatnonzero(sketch[:, CHORD_SIZE])
    events = sketch[steps]
    beat = np.minimum(steps // STEPS_PER_BEAT + events[:, PUSHED], len(chart.beats) - 1)
    fit = (scores[steps] - _standing_costs(chart, planes, lead, bass, steps, events, beat)).astype(np.float32)
    cell, wanted, share = _chroma_budget(chart, bass, events, beat)
    wanted = wanted[:, CLASSES].astype(np.float32)
    same_class = (_APART % 12 == 0).astype(np.float32)
    # Where the figure moves from one single note to another, so must the pitch.
    moves = (np.abs(np.diff(events[:, CHORD_LOW], prepend=0)) > 1) & (events[:, CHORD_SIZE] == 1)

    chosen: list[list[int]] = []  # start, stop, row
    held: list[list[int]] = []
    row = 0
    columns = steps, events[:, CHORD_SIZE], steps + events[:, CHORD_LENGTH], cell, share, moves, carried_on[steps]
    for score, (step, size, stop, own_cell, own_share, must_move, carries_on) in zip(
        fit, zip(*(column.tolist() for column in columns), strict=True), strict=True
    ):
        score += wanted[own_cell]
        # A note that also belongs to the new chord is tied over, not struck again.
        tieable = {note[2]: note for note in held if note[1] == step} if carries_on else {}
        for other in tieable:
            score[other] += COMMON_TONE
        if must_move:
            score[row] -= STALLED
        held = [note for note in held if note[1] > step]
        for note in held:
            score -= TOGETHER[note[2]]
        for _ in range(size):
            best = int(score.argmax())
            if score[best] < BETTER_SILENT:
                break
            row, spent = best, same_class[best] * own_share
            if row not in tieable:
                chosen.append([step, stop, row])
            held.append(tieable.get(row) or chosen[-1])
            held[-1][1] = stop
            wanted[own_cell] -= spent
            score -= STRUCK_TOGETHER[row] + spent
    start, stop, rows = np.array(chosen, int).reshape(-1, 3).T
    return step_notes(start, stop, rows + LOWEST_PITCH)


def _colours(chart: Chart, planes: Array, beat: Array) -> Array:
    """Pitch classes outside the chord that cannot sound wrong: in the key, and not a semitone above a chord tone."""
    tones = CHORD_TONES[chart.harmony["chord"][beat]]
    scale = SCALES[chart.harmony["scale"][beat]]
    altered = tones & ~scale
    grates = np.roll(tones, 1, axis=1) | np.roll(altered, -1, axis=1)
    return (scale | (planes[beat, :, CHROMA] > 0.3)) & ~tones & ~grates


def _standing_costs(
    chart: Chart, planes: Array, lead: Array, bass: Array, steps: Array, events: Array, beat: Array
) -> Array:
    """What each pitch would cost each chord against the harmony, the lead and the bass."""
    tones, chroma, length = CHORD_TONES[chart.harmony["chord"][beat]], planes[beat, :, CHROMA], events[:, CHORD_LENGTH]
    colour = np.where(_colours(chart, planes, beat), 0, np.where(chroma > 0.5, 4.0, FORBIDDEN))
    cost = np.where(tones, 0, colour)[:, CLASSES]
    above = _share_of_span(lead, steps, length)
    cost += np.sqrt(above) @ (CLASH + STALLED * SAME_ROW)
    cost += ABOVE_LEAD * np.minimum(np.cumsum(above, axis=1), 1)
    bass_roll = sounding(bass["step"], bass["step"] + bass["length"], roll_row(bass["pitch"]), chart.steps, PITCHES)
    below = _share_of_span(bass_roll, steps, length)
    cost += below @ (CLASH + MUD * (_IS_LOW & (_APART < 5))) + 2 * STALLED * np.cumsum(below[:, ::-1], axis=1)[:, ::-1]
    outside = np.maximum(events[:, CHORD_LOW, None] - ROWS, ROWS - events[:, CHORD_HIGH, None])
    return cost + OUTSIDE_BAND * np.maximum(outside - 3, 0)


def _chroma_budget(chart: Chart, bass: Array, events: Array, beat: Array) -> tuple[Array, Array, Array]:
    """Each chord's half bar, how much of each pitch class the input has there that we lack, and one note's share."""
    position, lead = chart.beats["position"], chart.lead
    cell = np.cumsum(chart.harmony["change"] | (position == 0) | (position * 2 == chart.beats["bar_beats"])) - 1
    first = np.flatnonzero(np.diff(cell, prepend=-1))
    target = np.add.reduceat(chart.harmony["chroma"].astype(np.float32), first)
    have = np.zeros_like(target)
    for part in (lead, bass):
        roll = sounding(part["step"], part["step"] + part["length"], part["pitch"] % 12, chart.steps, 12)
        have += np.add.reduceat(roll, first * STEPS_PER_BEAT)
    length = np.minimum(events[:, CHORD_LENGTH], np.bincount(cell)[cell[beat]] * STEPS_PER_BEAT)
    total = have.sum(axis=1) + np.bincount(cell[beat], length * events[:, CHORD_SIZE], len(first)) + 1
    wanted = target / (target.sum(axis=1, keepdims=True) + 1e-3) - have / total[:, None]
    return cell[beat], MATCH_CHROMA * wanted, MATCH_CHROMA * length / total[cell[beat]]


def _share_of_span(roll: Array, steps: Array, length: Array) -> Array:
    """For how much of each span each row of the roll sounds."""
    total = np.zeros((len(roll) + 1, PITCHES), np.int32)
    np.cumsum(roll, axis=0, out=total[1:])
    return (total[np.minimum(steps + length, len(roll))] - total[steps]).astype(np.float32) / length[:, None]
