"""Teaches the melody network, from tunes that are put among their accompaniments in the ways that files have them."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from tuneit.analysis.note_graph import melody_candidates, note_graph
from tuneit.music.array_tools import joined
from tuneit.music.arrays import Ints, Mask, Notes
from tuneit.music.chords import Change
from tuneit.music.general_midi import BASSES, DRUM_CHANNEL
from tuneit.music.skyline import doubles, on_top, share_in_chords
from tuneit.music.song import Song, groups, in_order
from tuneit_train.analysis.backing import as_part, bass_part, chord_part, inner_part, prelude_part
from tuneit_train.analysis.labels import labelled_chords, labelled_tune, named_notes
from tuneit_train.analysis.task import UNKNOWN, Example, Task, at_tempo, binary_entropy
from tuneit_train.data.labelled import Labelled, Piece
from tuneit_train.networks.analysis import MelodyNet

PLAYING = 1.5  # seconds around a labelled note in which no other note is the melody
LEADS = (0, 0, 0, 4, 11, 16, 22, 24, 26, 27, 29, 30, 40, 48, 52, 53, 56, 57, 59, 64, 65, 66, 68, 71, 73, 75, 80, 81)


@dataclass(frozen=True)
class Tuned:
    song: Song  # of pitched notes alone
    labels: Ints  # 1 for melody, 0 or UNKNOWN
    changes: list[Change]


class MelodyTask(Task):
    inputs = ("features", "neighbours", "pools", "sizes")
    on_keyboard: ClassVar[bool]  # whether examples are reduced to one

    def load(self, data: Labelled, piece: Piece) -> Tuned | None:
        song = data.song(piece)
        song = replace(song, notes=song.pitched)
        tune = _brought_out(song) if piece.collection == "piano" else labelled_tune(song, piece.collection)
        if tune.sum() < 24 or (tune.all() and piece.collection != "nottingham"):
            return None
        labels = np.where(tune | while_playing(song, tune), tune, UNKNOWN)
        if piece.collection == "pop909":
            is_bridge = named_notes(song, lambda name: name == "BRIDGE")
            leads = np.zeros(len(tune), bool)
            leads[is_bridge] = on_top(song.notes[is_bridge])
            labels = np.where(labels == UNKNOWN, leads, labels)
        elif piece.collection == "piano":
            labels[on_top(song.notes) & ~tune] = UNKNOWN
        elif piece.collection in ("named-melody", "songs", "classic"):
            labels[~tune & doubles(song.notes, tune, octaves=False)] = UNKNOWN
        return Tuned(song, labels, labelled_chords(data, piece).changes if piece.collection == "nottingham" else [])

    def example(self, loaded: Tuned, collection: str, rng: np.random.Generator) -> Example:
        if loaded.changes and rng.random() < 0.25 * self.on_keyboard:
            notes = in_order(as_part(prelude_part(loaded.changes, rng.choice([2, 3, 4]), rng), 0, 0, 64))
            notes["velocity"] = rng.normal(64, rng.choice([0, 5]), len(notes))
            notes["part"] = notes["pitch"] < np.percentile(notes["pitch"], rng.choice([0, 30]))
            return _encoded(at_tempo(loaded.song, rng.uniform(0.6, 1.3)), notes, np.zeros(len(notes), int))
        notes, labels = _backed(loaded, rng) if loaded.changes else (loaded.song.notes.copy(), loaded.labels.copy())
        is_band, song = collection in ("named-melody", "songs", "nottingham"), loaded.song
        kept, view = np.ones(len(notes), bool), rng.random()
        if view < {"pop909": 0.04, "nottingham": 0.15, "named-melody": 0.07}.get(collection, 0):
            # An accompaniment alone has no tune.
            kept = (labels == 0) & ~doubles(notes, labels == 1) & ((notes["track"] == notes["track"].max()) | is_band)
            if collection == "named-melody":
                kept &= np.isin(
                    notes["part"], [p for p, rows in groups(notes["part"]).items() if _only_accompanies(notes[rows])]
                )
            kept |= not kept.any()
        if self.on_keyboard:
            kept &= _played_otherwise(notes, labels, rng)
            if collection in ("named-melody", "songs") and view >= 0.07:
                parts = rng.permutation(np.unique(notes["part"]))[:2]
                kept = (labels == 1) | np.isin(notes["part"], parts) | np.isin(notes["program"], BASSES)
            kept &= _on_one_keyboard(notes, labels, rng)
            song = replace(song, controls=song.controls[:0])
        elif is_band:
            _hand_over(notes, labels, rng)
        if rng.random() < (0.45 if collection == "piano" else 0.12):
            notes["velocity"] = 80
        elif collection in ("classical", "classic") and rng.random() < 0.3:
            notes["velocity"] = np.clip(rng.normal(65 + rng.uniform(0, 20) * (labels == 1), 6), 1, 127)
        if rng.random() < 0.06:
            notes["end"] += rng.uniform(0, 0.2) * (labels == 1)
        notes["pitch"] += rng.integers(-5, 6)
        order = np.flatnonzero(kept)[np.lexsort((notes["pitch"][kept], notes["start"][kept]))]
        pace = np.exp(rng.normal(0, 0.3 if collection in ("classical", "nottingham") else 0.12))
        return _encoded(song if collection == "piano" else at_tempo(song, pace), notes.take(order), labels[order])

    def batch(self, examples: list[Example], rng: np.random.Generator) -> list[Tensor]:
        """A stretch of each song, joined as one graph."""
        parts, notes, groups = [], 0, 0
        for features, neighbours, pools, labels in examples:
            size = min(self.frames, len(labels))
            first = int(np.clip(rng.integers(-size // 4, len(labels) - size + size // 4 + 1), 0, len(labels) - size))
            own, rows = slice(first, first + size), np.arange(size)[:, None]
            near = np.where(
                (neighbours[own] >= first) & (neighbours[own] < first + size), neighbours[own] - first, rows
            )
            _, members, sizes = np.unique(pools[own], return_inverse=True, return_counts=True)
            parts.append(
                (
                    features[own],
                    near + notes,
                    members.reshape(size, -1) + groups,
                    sizes[:, None].astype(np.float32),
                    labels[own],
                )
            )
            notes, groups = notes + size, groups + len(sizes)
        return [torch.from_numpy(np.concatenate(column)) for column in zip(*parts, strict=True)]

    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        return binary_entropy(outputs, targets)


class KeyboardMelodyTask(MelodyTask):
    shares: ClassVar = {
        "pop909": 0.52,
        "classical": 0.17,
        "named-melody": 0.08,
        "classic": 0.08,
        "piano": 0.09,
        "nottingham": 0.06,
    }
    steps, batch_size, frames, reuses, on_keyboard = 16_000, 5, 1100, 1, True

    @staticmethod
    def network(features: int) -> nn.Module:
        return MelodyNet(features, 80, 16, (False, True, False, True, False, True))


class BandMelodyTask(MelodyTask):
    shares: ClassVar = {
        "named-melody": 0.47,
        "songs": 0.14,
        "classic": 0.16,
        "pop909": 0.05,
        "classical": 0.05,
        "nottingham": 0.13,
    }
    steps, batch_size, frames, on_keyboard = 6000, 8, 900, False

    @staticmethod
    def network(features: int) -> nn.Module:
        return MelodyNet(features, 40, 8, (True, False, True))


def while_playing(song: Song, tune: Mask) -> Mask:
    """Which pitched notes start while the tune is going on."""
    seconds = song.seconds(song.pitched["start"])
    starts, ends = seconds[tune], np.maximum.accumulate(song.seconds(song.pitched["end"][tune]))
    return joined(-np.inf, ends)[np.searchsorted(starts, seconds + PLAYING)] > seconds - PLAYING


def _encoded(song: Song, notes: Notes, labels: Ints) -> Example:
    _, rows, sizes = melody_candidates(song, notes)
    return *note_graph(song, notes.take(rows), sizes).inputs[:3], labels[rows]


def _brought_out(song: Song) -> Mask:
    """In expressive piano playing, a weak label: the top notes that are clearly louder than the notes under them."""
    notes, is_top = song.notes, on_top(song.notes)
    first, stop = (np.searchsorted(notes["start"][~is_top], notes["start"] + reach) for reach in (-1, 1))
    totals = joined(0, np.cumsum(notes["velocity"][~is_top]))
    return (
        is_top & (stop > first) & (notes["velocity"] > (totals[stop] - totals[first]) / np.maximum(stop - first, 1) + 9)
    )


def _only_accompanies(part: Notes) -> bool:
    return share_in_chords(part) > 0.5 or bool(np.median(part["pitch"]) < 48)


def _backed(loaded: Tuned, rng: np.random.Generator) -> tuple[Notes, Ints]:
    tune, bar = loaded.song.notes.copy(), rng.choice([2, 3, 4])
    tune["part"], tune["channel"], tune["program"] = 0, 0, rng.choice(LEADS)
    tune["pitch"] -= 12 * (rng.random() < 0.3)
    parts = [
        tune,
        as_part(chord_part(loaded.changes, bar, False, rng), 1, rng.choice([0, 0, 24, 27, 48]), rng.integers(50, 85)),
    ]
    if rng.random() < 0.8:
        parts.append(as_part(bass_part(loaded.changes, bar, rng.random() < 0.3, rng), 2, rng.choice([0, 32, 33]), 80))
    if rng.random() < 0.35:
        # With a line for company, the tune is the higher one.
        tune["pitch"] += 12 * (np.median(tune["pitch"]) < 66)
        parts[1:2] = parts[1:2] * int(rng.integers(2))
        parts.append(
            as_part(inner_part(loaded.changes, bar, rng), 5, rng.choice([0, 40, 41, 48, 60, 71]), rng.integers(50, 85))
        )
    if rng.random() < 0.4:
        above = [(a, b, pitch + 24) for a, b, pitch in chord_part(loaded.changes, bar, False, rng)]
        parts.append(as_part(above, 4, rng.choice([0, 46, 48, 89]), rng.integers(40, 75)))
    notes = np.concatenate(parts)
    order = np.argsort(notes["start"], kind="stable")
    return notes[order], (order < len(tune)).astype(int)


def _played_otherwise(notes: Notes, labels: Ints, rng: np.random.Generator) -> Mask:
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


def _on_one_keyboard(notes: Notes, labels: Ints, rng: np.random.Generator) -> Mask:
    """Puts the notes in one part, or one a hand. Returns those that stay, as one key serves a unison."""
    split = rng.integers(54, 62) if rng.random() < 0.25 else 0
    notes["part"] = (notes["pitch"] < split) & (labels != 1)
    notes["channel"], notes["program"] = 0, 0
    unison = (labels != 1) & doubles(notes, labels == 1, octaves=False)
    labels[unison] = UNKNOWN
    return ~unison | (rng.random() < 0.3)


def _hand_over(notes: Notes, labels: Ints, rng: np.random.Generator) -> None:
    """Any instrument may have the tune, on any channel, and for a stretch only, as a soloist does."""
    tune = labels == 1
    if rng.random() < 0.35:
        turn = notes["start"][tune] // rng.choice([32, 64, 1e6]) % 4
        notes["part"][tune], notes["program"][tune] = 1000 + turn, rng.choice(LEADS, 4)[turn.astype(int)]
    if rng.random() < 0.4:
        notes["channel"][notes["channel"] == 3] = DRUM_CHANNEL
    if rng.random() < 0.1:
        notes["program"] = 0
