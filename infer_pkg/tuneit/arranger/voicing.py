"""Picks pitches from the generator's scores, one note after another, so that they also agree with each other."""

import numpy as np

from tuneit.analysis.step_chart import StepChart
from tuneit.arranger.consonance import FORBIDDEN, chord_beats
from tuneit.arranger.placing import LOW_TUNE
from tuneit.arranger.sketch import BASS_LENGTH, CHORD_HIGH, CHORD_LENGTH, CHORD_LOW, CHORD_SIZE
from tuneit.music.arrays import (
    Chroma,
    Floats,
    Indices,
    Ints,
    Mask,
    PianoRoll,
    Scores,
    Sketch,
    StepNotes,
)
from tuneit.music.chords import CHORD_TONES
from tuneit.music.piano_roll import LOWEST_PITCH, PITCHES, STEPS_PER_BEAT, roll_row, sounding, step_notes
from tuneit.music.viterbi import viterbi

# Costs are in the unit of the generator's scores: natural log of probability.
SEMITONE, MINOR_NINTH, LOW_SECOND, DOUBLING, MUD = 9.0, 3.0, 4.0, 0.8, 2.5
ABOVE_LEAD, UNDER_BASS, OUTSIDE_BAND, STALLED = 2.5, 8.0, 0.35, 4.0
MATCH_CHROMA, COMMON_TONE = 7.0, 1.5
BETTER_SILENT = -14.0
LEAP, LEFT_HANGING = 0.1, 8.0

ROWS = np.arange(PITCHES)
CLASSES = ROWS % 12
BASS_ROWS = slice(28 - LOWEST_PITCH, 63 - LOWEST_PITCH)
_APART = np.abs(ROWS[:, None] - ROWS)
_IS_LOW = np.minimum(ROWS[:, None], ROWS) < 48 - LOWEST_PITCH
CLASH = (SEMITONE * (_APART == 1) + MINOR_NINTH * ((_APART % 12 == 1) & (_APART > 1))).astype(np.float32)
_SECONDS = (_APART == 2) * (0.7 + LOW_SECOND * (np.minimum(ROWS[:, None], ROWS) < 55 - LOWEST_PITCH))
PAIR_COST = (CLASH + DOUBLING * (_APART % 12 == 0) + MUD * (_IS_LOW & (_APART < 5)) + _SECONDS).astype(np.float32)
IS_TENSE = np.isin(_APART % 12, (2, 10, 11))
LEAPS = (LEAP * np.maximum(_APART - 2, 0) + 2.0 * (_APART > 12) + 1.0 * np.isin(_APART, (6, 10, 11))).astype(np.float32)
UNRESOLVED = (LEFT_HANGING * ((_APART == 0) | (_APART > 2))).astype(np.float32)
SAME_ROW = (_APART == 0).astype(np.float32)


def voice_bass(chart: StepChart, sketch: Sketch, lead: PianoRoll, scores: Scores) -> StepNotes:
    """The best line as a whole, in which a note outside its chord moves on by step."""
    steps = np.flatnonzero(sketch[:, BASS_LENGTH])
    length, present = sketch[steps, BASS_LENGTH], _share_of_span(lead, steps, sketch[steps, BASS_LENGTH])
    fit = scores[steps] - present @ CLASH - 3 * ABOVE_LEAD * np.minimum(np.cumsum(present, axis=1), 1)
    is_passing = ~CHORD_TONES[chart.harmony["chord"][steps // STEPS_PER_BEAT]][:, CLASSES[BASS_ROWS]]
    moves, unresolved = LEAPS[BASS_ROWS, BASS_ROWS], UNRESOLVED[BASS_ROWS, BASS_ROWS]

    # A last step with no note makes a final passing note pay for having nowhere to go.
    fit = np.pad(fit[:, BASS_ROWS].astype(np.float32), ((0, 1), (0, 0)))
    chords, chord = np.unique(is_passing, axis=0, return_inverse=True)
    costs = [moves + passes[:, None] * unresolved for passes in chords]
    rows = viterbi(fit, [costs[n] for n in chord.ravel().tolist()])[:-1]
    return step_notes(steps, steps + length, rows + BASS_ROWS.start + LOWEST_PITCH)


def voice_chords(
    chart: StepChart,
    sketch: Sketch,
    lead: PianoRoll,
    scores: Scores,
    may_stay: Mask,
    bass: StepNotes,
    carried_on: Mask,
    tension: float,
) -> StepNotes:
    steps = np.flatnonzero(sketch[:, CHORD_SIZE])
    events, beat = sketch[steps], chord_beats(chart, sketch)[steps]
    fit = (scores[steps] - _standing_costs(lead, bass, steps, events)).astype(np.float32)
    cell, wanted, share = _chroma_budget(chart, bass, events, beat)
    wanted = wanted[:, CLASSES].astype(np.float32)
    together = PAIR_COST - np.float32(tension) * IS_TENSE
    struck_together = together + np.float32(10 * FORBIDDEN) * SAME_ROW
    same_class = (_APART % 12 == 0).astype(np.float32)
    # Where the figure moves from one single note to another, so must the pitch.
    moves = (np.abs(np.diff(events[:, CHORD_LOW], prepend=0)) > 1) & (events[:, CHORD_SIZE] == 1)

    chosen: list[list[int]] = []  # start, stop, row
    held: list[list[int]] = []
    row, is_passing = 0, False
    columns = steps, events[:, CHORD_SIZE], steps + events[:, CHORD_LENGTH], cell, share, moves, carried_on[steps]
    for score, stays, (step, size, stop, own_cell, own_share, must_move, carries_on) in zip(
        fit, may_stay[steps].tolist(), zip(*(column.tolist() for column in columns), strict=True), strict=True
    ):
        score += wanted[own_cell]
        # A note that also belongs to the new chord is tied over, not struck again.
        tieable = {note[2]: note for note in held if note[1] == step} if carries_on else {}
        for other in tieable:
            score[other] += COMMON_TONE
        if is_passing:
            score -= UNRESOLVED[row]
        elif must_move:
            score[row] -= STALLED
        held, is_passing = [note for note in held if note[1] > step], False
        for note in held:
            score -= together[note[2]]
        for _ in range(size):
            best = int(score.argmax())
            if score[best] < BETTER_SILENT:
                break
            row, spent = best, same_class[best] * own_share
            is_passing = not stays[row % 12]
            if row not in tieable:
                chosen.append([step, stop, row])
            held.append(tieable.get(row) or chosen[-1])
            held[-1][1] = stop
            wanted[own_cell] -= spent
            score -= struck_together[row] + spent
    start, stop, rows = np.array(chosen, int).reshape(-1, 3).T
    return step_notes(start, stop, rows + LOWEST_PITCH)


def _standing_costs(lead: PianoRoll, bass: StepNotes, steps: Indices, events: Sketch) -> Floats:
    """What each pitch would cost each chord against the lead and the bass."""
    length = events[:, CHORD_LENGTH]
    above = _share_of_span(lead, steps, length)
    cost = np.sqrt(above) @ (CLASH + STALLED * SAME_ROW)
    cost += ABOVE_LEAD * np.minimum(np.cumsum(above * (ROWS >= LOW_TUNE), axis=1), 1)
    bass_roll = sounding(bass["step"], bass["step"] + bass["length"], roll_row(bass["pitch"]), len(lead), PITCHES)
    below = _share_of_span(bass_roll, steps, length)
    cost += below @ (CLASH + MUD * (_IS_LOW & (_APART < 5))) + UNDER_BASS * np.cumsum(below[:, ::-1], axis=1)[:, ::-1]
    # The ear holds a bass note until the next, so anything lower would take its place.
    latest = np.append(0, roll_row(bass["pitch"]))[np.searchsorted(bass["step"], steps, "right")]
    cost += FORBIDDEN * (latest[:, None] > ROWS)
    outside = np.maximum(events[:, CHORD_LOW, None] - ROWS, ROWS - events[:, CHORD_HIGH, None])
    return cost + OUTSIDE_BAND * np.maximum(outside - 3, 0)


def _chroma_budget(chart: StepChart, bass: StepNotes, events: Sketch, beat: Indices) -> tuple[Indices, Chroma, Floats]:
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


def _share_of_span(roll: PianoRoll | Ints, steps: Indices, length: Ints) -> Floats:
    """For how much of each span each row of the roll sounds."""
    total = np.zeros((len(roll) + 1, PITCHES), np.int32)
    np.cumsum(roll, axis=0, out=total[1:])
    return (total[np.minimum(steps + length, len(roll))] - total[steps]).astype(np.float32) / length[:, None]
