"""Writes the example tunes, all in the public domain, in plain settings of our own.

Usage: python examples/sequence.py
"""

from pathlib import Path

import mido
import numpy as np

from tuneit.midi.write import midi_bytes
from tuneit.music.general_midi import PROGRAM_CHANGE
from tuneit.music.song import Song, in_order, make_controls, make_notes

HERE = Path(__file__).parent
LETTERS = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}

# A note is a name and an octave, with ":length" in quarter notes unless that is 1. "r" is a rest.
JOY = "F#5 F#5 G5 A5 A5 G5 F#5 E5 D5 D5 E5 F#5"
JOY_OPEN, JOY_CLOSED = f"{JOY} F#5:1.5 E5:.5 E5:2", f"{JOY} E5:1.5 D5:.5 D5:2"
JOY_BRIDGE = "E5 E5 F#5 D5 E5 F#5:.5 G5:.5 F#5 D5 E5 F#5:.5 G5:.5 F#5 E5 D5 E5 A4:2"
ODE_TO_JOY = f"{JOY_OPEN} {JOY_CLOSED} {JOY_BRIDGE} {JOY_CLOSED}"
JOY_CHORDS = "D D A A D D D A  D D A A D D A D  A D A D A F# Bm A  D D A A D D A D"  # one a half bar

SLEEVES_FALL = "D5 B4:.5 G4:.75 A4:.25 B4:.5"
SLEEVES_RISE = f"C5 D5:.5 E5:.75 F5:.25 E5:.5 {SLEEVES_FALL}"
SLEEVES_HIGH = f"G5:1.5 G5:.75 F#5:.25 E5:.5 {SLEEVES_FALL}"
SLEEVES_OPEN = "C5 A4:.5 A4:.75 G#4:.25 A4:.5 B4 G#4:.5"
SLEEVES_CLOSED = "C5:.75 B4:.25 A4:.5 G#4:.75 F#4:.25 G#4:.5 A4:3"
GREENSLEEVES = (
    f"r:2.5 A4:.5 {SLEEVES_RISE} {SLEEVES_OPEN} E4 A4:.5 {SLEEVES_RISE} {SLEEVES_CLOSED} "
    f"{SLEEVES_HIGH} {SLEEVES_OPEN} E4:1.5 {SLEEVES_HIGH} {SLEEVES_CLOSED}"
)

SAINTS = (
    "r C5 E5 F5 G5:4 r C5 E5 F5 G5:4 r C5 E5 F5 G5:2 E5:2 C5:2 E5:2 D5:4 "
    "r E5 E5 D5 C5:3 C5 E5:2 G5 G5 G5 F5:3 r:2 E5 F5 G5:2 E5:2 C5:2 D5:2 C5:4"
)
SAINTS_CHORDS = "C C C C C C C C C C C C C C G G  G G C C C7 C7 F F F F C C C G C C"


def pitch_class(name):
    return LETTERS[name[0]] + ("#" in name)


def tune(text):
    time = 0.0
    for word in text.split():
        name, _, length = word.partition(":")
        if name != "r":
            yield time, time + float(length or 1), pitch_class(name) + 12 * (int(name[-1]) + 1)
        time += float(length or 1)


def chords(text):
    """For each half bar: its start, its bass note and its upper notes."""
    for number, name in enumerate(text.split()):
        intervals = (0, 3, 7) if "m" in name else (4, 7, 10) if "7" in name else (0, 4, 7)
        yield 2 * number, 36 + pitch_class(name), sorted(55 + (pitch_class(name) + i - 55) % 12 for i in intervals)


def alberti(text):
    for start, _, (low, middle, high) in chords(text):
        for step, pitch in enumerate((low, high, middle, high) * 2):
            yield start + step / 4, start + step / 4 + 0.25, pitch


def charleston(text):
    """With the sixth and the ninth that a jazz pianist adds."""
    for start, root, triad in chords(text):
        pitches = [*triad, *(55 + (root + interval - 55) % 12 for interval in (9, 14))]
        for offset, length in ((0, 1), (1 + 2 / 3, 1 / 3)) if start % 4 == 0 else ((1, 0.5),):
            yield from ((start + offset, start + offset + length, pitch) for pitch in pitches)


def bass(text, walking=False):
    for start, root, _ in chords(text):
        yield from (
            [(start, start + 1, root), (start + 1, start + 2, root + 7)] if walking else [(start, start + 1, root + 12)]
        )


def write(path, beats_a_minute, metre, tracks):
    notes, controls = [], []
    for channel, (_, program, velocity, rows) in enumerate(tracks):
        notes.append(make_notes(*np.array(list(rows)).T, velocity))
        controls.append(make_controls(np.zeros(1), PROGRAM_CHANGE, program, 0))
        for part in (notes[-1], controls[-1]):
            part["channel"], part["track"] = channel, channel + 1
    events = [
        (0.0, mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(beats_a_minute))),
        (0.0, mido.MetaMessage("time_signature", numerator=metre[0], denominator=metre[1])),
    ]
    names = {number: track[0] for number, track in enumerate(tracks, 1)}
    notes = in_order(np.concatenate(notes))
    path.write_bytes(midi_bytes(Song(notes, np.concatenate(controls), events, names, length=notes["end"].max())))


def ode_to_joy(path, verses):
    melody, harmony = " ".join([ODE_TO_JOY] * verses), " ".join([JOY_CHORDS] * verses)
    tracks = [("Violin", 40, 90, tune(melody)), ("Piano", 0, 60, alberti(harmony)), ("Cello", 42, 70, bass(harmony))]
    write(path, 108, (4, 4), tracks)


if __name__ == "__main__":
    ode_to_joy(HERE / "ode-to-joy.mid", verses=1)
    ode_to_joy(HERE.parent / "infer_pkg/tuneit/bench.mid", verses=5)
    write(HERE / "greensleeves.mid", 96, (6, 8), [("Flute", 73, 84, tune(GREENSLEEVES))])
    band = [("Piano", 0, 66, charleston(SAINTS_CHORDS)), ("Bass", 32, 84, bass(SAINTS_CHORDS, walking=True))]
    write(HERE / "saints.mid", 144, (4, 4), [("Trumpet", 56, 96, tune(SAINTS)), *band])
