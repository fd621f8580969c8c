"""Teaches the melody networks."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from tuneit.analysis.note_graph import melody_candidates, note_graph
from tuneit.music.array_tools import joined
from tuneit.music.arrays import Ints, Mask, Notes
from tuneit.music.chords import Change
from tuneit.music.general_midi import BASSES
from tuneit.music.skyline import doubles, on_top, share_in_chords
from tuneit.music.song import Song, groups, in_order
from tuneit_train.analysis.backing import as_part, prelude_part
from tuneit_train.analysis.labels import labelled_chords, labelled_tune, named_notes
from tuneit_train.analysis.melody_variations import backed, hand_over, on_one_keyboard, played_otherwise
from tuneit_train.analysis.task import UNKNOWN, Example, Task, at_tempo, binary_entropy
from tuneit_train.data.labelled import Labelled, Piece
from tuneit_train.networks.analysis import MelodyNet

PLAYING = 1.5  # seconds around a labelled note in which no other note is the melody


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
        notes = loaded.song.notes.copy()
        notes, labels = backed(notes, loaded.changes, rng) if loaded.changes else (notes, loaded.labels.copy())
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
            kept &= played_otherwise(notes, labels, rng)
            if collection in ("named-melody", "songs") and view >= 0.07:
                parts = rng.permutation(np.unique(notes["part"]))[:2]
                kept = (labels == 1) | np.isin(notes["part"], parts) | np.isin(notes["program"], BASSES)
            kept &= on_one_keyboard(notes, labels, rng)
            song = replace(song, controls=song.controls[:0])
        elif is_band:
            hand_over(notes, labels, rng)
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
