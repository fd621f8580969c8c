"""Plain made-up parts over known chords, for the textures that no labelled collection has: a band, and jazz."""

from itertools import pairwise
from typing import Any

import numpy as np

from tuneit.music.arrays import Notes
from tuneit.music.chords import QUALITIES, Change, Chord
from tuneit.music.song import make_notes

COMPING = ((0, 1.67), (0,), (0, 2), (-0.33, 2), (0.67, 2.67), (0, 1, 2, 3), (-0.33, 1.67), (1, 3))
FIGURES = ((0, 2, 1, 2), (0, 1, 2, 1), (0, 1, 2), (0, 1, 2, 3, 2, 1))

Row = tuple[float, float, int]


def as_part(rows: list[Row], part: int, program: int, velocity: Any) -> Notes:
    start, end, pitch = np.array(rows, float).reshape(-1, 3).T
    notes = make_notes(np.maximum(start, 0), end, pitch.astype(int), velocity)
    notes["part"], notes["channel"], notes["program"] = part, part, program
    return notes


def chord_part(changes: list[Change], bar: float, jazz: bool, rng: np.random.Generator) -> list[Row]:
    """Held, repeated or broken chords; in jazz, comping with tensions and often no root."""
    floor, rootless = int(rng.integers(48, 58)), jazz and rng.random() < 0.7
    kind, unit, figure = rng.integers(3), rng.choice([0.5, 0.5, 1.0, 0.25]), FIGURES[rng.integers(len(FIGURES))]
    rows: list[Row] = []
    for start, end, chord in _bars_of(changes, bar):
        classes = {(chord.root + i) % 12 for i in QUALITIES[chord.quality].intervals} | (
            set(chord.pitch_classes) - {chord.bass}
        )
        if rootless and len(classes) > 3:
            classes -= {chord.root}
            if not chord.tensions and chord.quality < 5 and rng.random() < 0.7:
                classes.add((chord.root + 2) % 12)
            if chord.quality == 2 and rng.random() < 0.4:
                classes = classes - {(chord.root + 7) % 12} | {(chord.root + 9) % 12}
        pitches = sorted(floor + (pitch - floor) % 12 for pitch in classes)
        if jazz and kind:
            times = [start + beat for beat in COMPING[rng.integers(len(COMPING))] if start + beat < end - 0.5] or [
                start
            ]
            rows += [
                (a, min(b, a + (0.6, 2)[kind - 1]), pitch)
                for a, b in pairwise([*times, end - 0.33])
                for pitch in pitches
            ]
        elif kind == 0:
            rows += [(start, end, pitch) for pitch in pitches]
        else:
            for n, time in enumerate(np.arange(start, end, unit * (3 - kind))):
                struck = pitches if kind == 1 else [[*pitches, pitches[0] + 12, pitches[0]][figure[n % len(figure)]]]
                rows += [(time, min(time + 0.95 * unit * (3 - kind), end), pitch) for pitch in struck]
    return rows


def bass_part(changes: list[Change], bar: float, jazz: bool, rng: np.random.Generator) -> list[Row]:
    """Roots and fifths, or in jazz a walk that leads into the next chord."""
    step, spans, rows = rng.choice([1, 1, 2] if jazz else [0.5, 1, 2, 4]), _bars_of(changes, bar), []
    step, fifths = 1.5 if bar % 2 and step == 2 else step, jazz or rng.random() < 0.5
    for (start, end, chord), (_, _, following) in pairwise([*spans, *spans[-1:]]):
        for time in np.arange(start, end, step):
            choices = [
                chord.bass,
                chord.root + QUALITIES[chord.quality].intervals[-2 if chord.quality in (2, 3, 4, 5) else -1] * fifths,
            ]
            if time == start:
                choices = [chord.bass]
            elif jazz and step == 1:
                leads_on = time + step >= end and rng.random() < 0.6
                choices = (
                    [following.bass + i for i in (-1, 1, 2, 7)] if leads_on else [*chord.pitch_classes, chord.root + 2]
                )
            rows.append((time, min(time + 0.9 * step, end), 33 + (int(rng.choice(choices)) - 33) % 12))
    return rows


def solo_part(changes: list[Change], bar: float, rng: np.random.Generator) -> list[Row]:
    """A wandering line, with chord tones and tensions on the beats and anything near between them."""
    pitch, rows = 70, []
    for start, end, chord in _bars_of(changes, bar):
        times = [time for time in np.arange(start, end, 0.5) if rng.random() < (0.35 if time % 1 else 0.6)]
        for time, stop in pairwise([*times, end]):
            pitch = int(np.clip(pitch + rng.integers(-4, 5), 60, 82))
            if time % 1 == 0 or stop - time > 0.5 or rng.random() < 0.5:
                allowed = [*chord.pitch_classes, *[(chord.root + 2) % 12] * (rng.random() < 0.5)]
                pitch += min(((own - pitch + 6) % 12 - 6 for own in allowed), key=abs)
            rows.append((time + time % 1 / 3, stop, pitch))
    return rows


def _bars_of(changes: list[Change], bar: float) -> list[tuple[float, float, Chord]]:
    return [
        (time, min(time + bar, end), chord)
        for (start, chord), (end, _) in pairwise(changes)
        if chord
        for time in np.arange(start, end - 0.1, bar).tolist()
    ]


def prelude_part(changes: list[Change], bar: float, rng: np.random.Generator) -> list[Row]:
    """One figure of broken chords across both hands, with no tune."""
    voices, floor, unit = int(rng.integers(3, 7)), int(rng.integers(40, 61)), rng.choice([0.25, 0.25, 1 / 3, 0.5])
    up = list(range(voices))
    figure = (up, up + up[-2:0:-1], up + up[-3:], up + up[-2:] + up[-2:-1], [0, *rng.permutation(up[1:])])[
        rng.integers(5)
    ]
    held, rows = rng.integers(3), []
    for start, end, chord in _bars_of(changes, bar):
        tones = [pitch for pitch in range(floor, floor + 48) if pitch % 12 in chord.pitch_classes]
        pitches = sorted(rng.choice(tones[: voices + 2], voices, replace=False))
        for n, time in enumerate(np.arange(start, end - 0.01, unit)):
            place = n % len(figure)
            rows.append(
                (time, min(time + unit * (len(figure) - place if place < held else 1), end), pitches[figure[place]])
            )
    return rows


def inner_part(changes: list[Change], bar: float, rng: np.random.Generator) -> list[Row]:
    """An even line of chord tones and steps between them, as a viola or a second voice has."""
    centre, unit = int(rng.integers(55, 68)), rng.choice([0.5, 1, 1, 2])
    pitch, rows = centre, []
    for start, end, chord in _bars_of(changes, bar):
        for time in np.arange(start, end - 0.01, unit):
            pitch = int(np.clip(pitch + rng.choice([-2, -1, 1, 2]), centre - 6, centre + 6))
            if time == start or rng.random() < 0.3:
                pitch += min(((own - pitch + 6) % 12 - 6 for own in chord.pitch_classes), key=abs)
            rows.append((time, min(time + unit, end), pitch))
    return rows
