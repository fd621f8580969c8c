"""Puts a labelled tune among its accompaniment in the other ways that files have it."""

import numpy as np

from tuneit.music.arrays import Ints, Mask, Notes
from tuneit.music.chords import Change
from tuneit.music.general_midi import DRUM_CHANNEL
from tuneit.music.skyline import doubles
from tuneit_train.analysis.backing import as_part, bass_part, chord_part, inner_part
from tuneit_train.analysis.task import UNKNOWN

LEADS = (0, 0, 0, 4, 11, 16, 22, 24, 26, 27, 29, 30, 40, 48, 52, 53, 56, 57, 59, 64, 65, 66, 68, 71, 73, 75, 80, 81)


def backed(tune: Notes, changes: list[Change], rng: np.random.Generator) -> tuple[Notes, Ints]:
    bar = rng.choice([2, 3, 4])
    tune["part"], tune["channel"], tune["program"] = 0, 0, rng.choice(LEADS)
    tune["pitch"] -= 12 * (rng.random() < 0.3)
    parts = [
        tune,
        as_part(chord_part(changes, bar, False, rng), 1, rng.choice([0, 0, 24, 27, 48]), rng.integers(50, 85)),
    ]
    if rng.random() < 0.8:
        parts.append(as_part(bass_part(changes, bar, rng.random() < 0.3, rng), 2, rng.choice([0, 32, 33]), 80))
    if rng.random() < 0.35:
        # With a line for company, the tune is the higher one.
        tune["pitch"] += 12 * (np.median(tune["pitch"]) < 66)
        parts[1:2] = parts[1:2] * int(rng.integers(2))
        parts.append(
            as_part(inner_part(changes, bar, rng), 5, rng.choice([0, 40, 41, 48, 60, 71]), rng.integers(50, 85))
        )
    if rng.random() < 0.4:
        above = [(a, b, pitch + 24) for a, b, pitch in chord_part(changes, bar, False, rng)]
        parts.append(as_part(above, 4, rng.choice([0, 46, 48, 89]), rng.integers(40, 75)))
    notes = np.concatenate(parts)
    order = np.argsort(notes["start"], kind="stable")
    return notes[order], (order < len(tune)).astype(int)


def played_otherwise(notes: Notes, labels: Ints, rng: np.random.Generator) -> Mask:
    """Another pianist's balance, touch and register, so that no piece is learned by heart. Returns the notes played."""
    is_tune = labels == 1
    velocity = notes["velocity"] * rng.uniform(0.7, 1.1) + rng.normal(0, 5) * is_tune
    notes["velocity"] = np.clip(velocity, 1, 127)
    if rng.random() < 0.3:
        stretch = np.exp(rng.normal(0, 0.2, 2))[is_tune.astype(int)]
        notes["end"] = notes["start"] + (notes["end"] - notes["start"]) * stretch
    if rng.random() < 0.2 and is_tune.any():
        notes["pitch"] += is_tune * rng.choice([12, -12 if np.median(notes["pitch"][is_tune]) > 72 else 12, 5, -5])
    return is_tune | (rng.random(len(notes)) > rng.choice([0, 0, 0.1, 0.25]))


def on_one_keyboard(notes: Notes, labels: Ints, rng: np.random.Generator) -> Mask:
    """Puts the notes in one part, or one a hand. Returns those that stay, as one key serves a unison."""
    split = rng.integers(54, 62) if rng.random() < 0.25 else 0
    notes["part"] = (notes["pitch"] < split) & (labels != 1)
    notes["channel"], notes["program"] = 0, 0
    unison = (labels != 1) & doubles(notes, labels == 1, octaves=False)
    labels[unison] = UNKNOWN
    return ~unison | (rng.random() < 0.3)


def hand_over(notes: Notes, labels: Ints, rng: np.random.Generator) -> None:
    """Any instrument may have the tune, on any channel, and for a stretch only, as a soloist does."""
    tune = labels == 1
    if rng.random() < 0.35:
        turn = notes["start"][tune] // rng.choice([32, 64, 1e6]) % 4
        notes["part"][tune], notes["program"][tune] = 1000 + turn, rng.choice(LEADS, 4)[turn.astype(int)]
    if rng.random() < 0.4:
        notes["channel"][notes["channel"] == 3] = DRUM_CHANNEL
    if rng.random() < 0.1:
        notes["program"] = 0
