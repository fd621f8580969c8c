"""The bass's runs into a new section."""

import numpy as np

from tuneit.analysis.lead_sheet import SWUNG, TICKS, LeadSheet
from tuneit.arranger.form import Form
from tuneit.music.array_tools import joined
from tuneit.music.arrays import BandNotes, Ints, Mask, Pitches
from tuneit.music.chords import CLASHES, SCALES
from tuneit.music.instruments import instrument
from tuneit.styles.band_notes import BASS
from tuneit.styles.style import Part

NOTES = 3
QUICK_BEAT = 0.38  # seconds; under it a run is in beats, not in halves


def with_bass_runs(notes: BandNotes, sheet: LeadSheet, form: Form, parts: dict[int, Part]) -> BandNotes:
    """A bass player walks up or down the scale into each section that is no quieter than the last."""
    if BASS not in parts or (player := instrument(parts[BASS].program)).family != "Bass":
        return notes
    bass, runs = notes.compress(notes["part"] == BASS), []
    bass = bass.take(np.argsort(bass["tick"], kind="stable"))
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
        run = line_of(bass[first - 1 : first], ticks, beat * TICKS, _steps_to(goal, scale, len(ticks), from_below))
        run["velocity"] = bass["velocity"][arrival]
        bass["length"][first - 1] = min(bass["length"][first - 1], (ticks[0] - bass["tick"][first - 1]) / TICKS - 0.1)
        is_kept[first:arrival] = False
        runs.append(run)
    return joined(notes.compress(notes["part"] != BASS), bass.compress(is_kept), *runs)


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


def line_of(model: BandNotes, ticks: Ints, end: int, pitches: Pitches) -> BandNotes:
    """Notes like the one in `model`, each lasting nearly to the next."""
    line = np.repeat(model, len(ticks))
    line["tick"], line["pitch"], line["delay"], line["opens"] = ticks, pitches, 0, False
    line["length"] = 0.9 * np.diff(ticks, append=end) / TICKS
    return line
