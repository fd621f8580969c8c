"""Short lines that lead somewhere: the bass into a section, and the chord part back into the tune."""

import numpy as np

from tuneit.analysis.lead_sheet import SWUNG, TICKS, LeadSheet
from tuneit.arranger.form import Form
from tuneit.music.arrays import BandNotes, Ints, Mask, Pitches, Times
from tuneit.music.chords import CLASHES, SCALES
from tuneit.music.instruments import instrument
from tuneit.styles.band_notes import ACCOMPANIMENT, BASS
from tuneit.styles.style import Part

NOTES = 3  # in a run or an answer
QUICK_BEAT = 0.38  # seconds; under it a run is in beats, not in halves
SHORTEST_GAP, LONGEST_GAP = 2.9, 16  # beats from one note of the tune to the next
SHORTEST_SECONDS = 1.3
BETWEEN_ANSWERS = 15  # beats
LOWEST_ANSWER = 55


def with_bass_runs(notes: BandNotes, sheet: LeadSheet, form: Form, parts: dict[int, Part]) -> BandNotes:
    """A bass player walks up or down the scale into each section that is no quieter than the last."""
    if BASS not in parts or (player := instrument(parts[BASS].program)).family != "Bass":
        return notes
    bass, runs = notes[notes["part"] == BASS], []
    bass = bass[np.argsort(bass["tick"], kind="stable")]
    is_kept, rises = np.ones(len(bass), bool), np.diff(form.level, prepend=0) >= 0
    for beat in np.flatnonzero(np.diff(sheet.bar, prepend=-1) & (form.arrives & rises)[sheet.bar]).tolist():
        in_beats = sheet.beats["seconds"][beat] < QUICK_BEAT or sheet.beats["offbeat"][beat] > SWUNG
        ticks = beat * TICKS - np.arange(NOTES, 0, -1) * (TICKS if in_beats else TICKS // 2)
        chord = sheet.chords[np.searchsorted(sheet.chords["tick"], beat * TICKS) - 1]
        ticks = ticks[ticks > chord["tick"]]
        first, arrival = np.searchsorted(bass["tick"], [ticks.min(initial=beat * TICKS), beat * TICKS])
        is_moving = len(set(bass["pitch"][first:arrival].tolist())) >= NOTES
        if len(ticks) < 2 or is_moving or not first or arrival == len(bass) or bass["tick"][arrival] != beat * TICKS:
            continue
        if form.resting[ticks[0] // TICKS : beat].any():
            continue
        goal, scale = int(bass["pitch"][arrival]), _scale(sheet, chord, beat - 1)
        from_below = (bass["pitch"][first - 1] <= goal and goal - 5 >= player.lowest) or goal + 5 > player.highest
        run = _line(bass[first - 1 : first], ticks, beat * TICKS, _steps_to(goal, scale, len(ticks), from_below))
        run["velocity"] = bass["velocity"][arrival]
        bass["length"][first - 1] = min(bass["length"][first - 1], (ticks[0] - bass["tick"][first - 1]) / TICKS - 0.1)
        is_kept[first:arrival] = False
        runs.append(run)
    return np.concatenate([notes[notes["part"] != BASS], bass[is_kept], *runs])


def _scale(sheet: LeadSheet, chord: np.void, beat: int) -> Mask:
    """The passage's, bent to hold the chord's notes."""
    scale, tones = SCALES[sheet.scales[beat]], chord["tones"]
    outside = tones & ~scale
    return tones | (
        scale
        & ~((np.roll(outside, 1) | np.roll(outside, -1)) & CLASHES[12 * int(chord["quality"]) + int(chord["root"])])
    )


def _steps_to(goal: int, scale: Mask, count: int, from_below: bool) -> Pitches:
    """By semitones if the scale has a gap there."""
    around = goal + np.arange(1, 13) * (-1 if from_below else 1)
    steps = around[scale[around % 12]][:count]
    return (steps if np.abs(np.diff(steps, prepend=goal)).max() <= 2 else around[:count])[::-1]


def _line(model: BandNotes, ticks: Ints, end: int, pitches: Pitches) -> BandNotes:
    line = np.repeat(model, len(ticks))
    line["tick"], line["pitch"], line["delay"], line["opens"] = ticks, pitches, 0, False
    line["length"] = 0.9 * np.diff(ticks, append=end) / TICKS
    return line


def with_answers(
    notes: BandNotes, sheet: LeadSheet, form: Form, parts: dict[int, Part], counter_line: Times
) -> BandNotes:
    """Where the tune rests or holds a note, and no `counter_line` has onsets, the chord part breaks its chord."""
    own = notes[notes["part"] == ACCOMPANIMENT]
    if not len(own) or instrument(parts[ACCOMPANIMENT].program).family not in ("Piano", "Keys", "Guitar", "Organ"):
        return notes
    own, tune, latest = own[np.argsort(own["tick"], kind="stable")], sheet.tune, -np.inf
    is_kept, gaps = np.ones(len(own), bool), np.diff(tune["start"])
    answers: list[BandNotes] = []
    shortest = max(SHORTEST_GAP, SHORTEST_SECONDS * sheet.tempo / 60)
    for row in np.flatnonzero((gaps >= shortest) & (gaps <= LONGEST_GAP)).tolist():
        held, entry = tune[row], int(tune["start"][row + 1] + 0.1)
        offbeat = 8 if sheet.beats["offbeat"][entry - 1] > SWUNG else 6
        ticks = TICKS * entry + np.array([offbeat - 2 * TICKS, -TICKS, offbeat - TICKS])
        chord = sheet.chords[np.searchsorted(sheet.chords["tick"], entry * TICKS) - 1]
        first, stop = np.searchsorted(own["tick"], [ticks[0], entry * TICKS])
        is_taken = np.ptp(np.searchsorted(counter_line, [held["start"], entry])) > 0
        is_moving = len(set(own["tick"][first:stop].tolist())) == stop - first >= NOTES
        if is_moving or entry < latest + BETWEEN_ANSWERS or is_taken or chord["tick"] >= ticks[0] or not first:
            continue
        if (
            form.resting[entry - 2 : entry].any()
            or entry > (form.ending or np.inf)
            or own["tick"][first - 1] < chord["tick"] - TICKS
        ):
            continue
        recent = own["pitch"][max(first - 8, 0) : first]
        is_sounding = held["end"] * TICKS > ticks[0]
        ceiling = min(
            held["pitch"] - 2 if is_sounding else 127,
            recent.max() + 7,
            instrument(parts[ACCOMPANIMENT].program).highest,
        )
        choices = np.arange(LOWEST_ANSWER, ceiling + 1)
        choices = choices[chord["tones"][choices % 12] & ~(is_sounding & ((held["pitch"] - choices) % 12 == 1))][
            -NOTES:
        ]
        if len(choices) < NOTES:
            continue
        # A chord that is pushed ahead of the next bar has the last word.
        pushes = own["opens"][first:stop] & (own["tick"][first:stop] >= ticks[-1])
        count = NOTES - pushes.any()
        end = ticks[-1] if pushes.any() else entry * TICKS
        answer = _line(own[first - 1 : first], ticks[:count], end, choices[:: 1 - 2 * (len(answers) % 2)][:count])
        answer["velocity"] = 1.15 * np.median(own["velocity"][max(first - 8, 0) : first])
        is_kept[first:stop] = pushes
        answers.append(answer)
        latest = entry
    return np.concatenate([notes[notes["part"] != ACCOMPANIMENT], own[is_kept], *answers])
