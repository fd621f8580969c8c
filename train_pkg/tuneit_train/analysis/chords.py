"""Teaches the chord network."""

from dataclasses import replace
from typing import ClassVar

import mido
import numpy as np
from torch import Tensor, nn

from tuneit.analysis.chords import BASS_NOTE_COLUMNS, CHANGE_COLUMN, CHORD_OUTPUTS, KEY_COLUMNS, QUALITY_COLUMNS
from tuneit.analysis.chroma import chord_features, eighths
from tuneit.music.arrays import Ints, Notes, Times
from tuneit.music.chords import Change
from tuneit.music.grid import metres, written_grid
from tuneit.music.skyline import on_top
from tuneit.music.song import Song, in_order
from tuneit_train.analysis.backing import as_part, bass_part, chord_part, solo_part
from tuneit_train.analysis.labels import Chorded, chart_changes, labelled_chords, labelled_tune
from tuneit_train.analysis.task import UNKNOWN, Example, Task, binary_entropy, cross_entropy
from tuneit_train.data.labelled import CHARTS, Labelled, Piece
from tuneit_train.networks.analysis import ChordNet

NEAREST_HEARD = {14: 1, 15: 2, 16: 2, 17: 9, 18: 0}  # for the qualities that come only from symbols


class ChordTask(Task):
    shares: ClassVar = {"classical": 0.42, "pop909-cl": 0.28, "nottingham": 0.2, CHARTS: 0.1}
    steps, batch_size, frames = 6000, 12, 96

    @staticmethod
    def network(features: int) -> nn.Module:
        return ChordNet(features, CHORD_OUTPUTS)

    def load(self, data: Labelled, piece: Piece) -> Chorded | None:
        if piece.collection != CHARTS:
            loaded = labelled_chords(data, piece)
        else:
            changes, beats = chart_changes(data, piece)
            signature = mido.MetaMessage("time_signature", numerator=beats)
            loaded = Chorded(Song(as_part([], 0, 0, 0), events=[(0.0, signature)]), changes)
        return loaded if sum(change.chord is not None for change in loaded.changes) > 3 else None

    def example(self, loaded: Chorded, collection: str, rng: np.random.Generator) -> Example:
        song, changes, view = loaded.song, loaded.changes, rng.random()
        notes, is_bare = song.pitched.copy(), collection == "nottingham"
        if collection == CHARTS or (is_bare and view < 0.2) or (collection == "pop909-cl" and view < 0.15):
            notes, is_bare = _with_band(song, changes, collection, rng), False
        elif not is_bare and view > 0.88:
            sung = (
                labelled_tune(song, collection)
                if collection == "classical"
                else notes["velocity"] > np.percentile(notes["velocity"], 65)
            )
            tune = notes[sung] if sung.sum() > 24 else notes
            notes, is_bare = tune[on_top(tune) & (tune["pitch"] >= np.median(notes["pitch"]))], True
        elif not is_bare and view > 0.7:
            notes = notes[rng.random(len(notes)) > 0.08]
        shift = int(rng.integers(-5, 6))
        notes["pitch"] += shift
        if rng.random() < 0.3:
            notes["end"] = notes["start"] + (notes["end"] - notes["start"]) * rng.uniform(0.5, 1.05)
            notes["held"] = notes["end"]
        grid = written_grid(replace(song, notes=notes))
        return chord_features(notes, grid), _targets(loaded, eighths(grid)[0], shift, is_bare)

    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        """Each head is a choice among all twelve pitch classes and its own columns."""
        chord, bass, key = (
            outputs[..., own].transpose(2, 3).flatten(2) for own in (QUALITY_COLUMNS, BASS_NOTE_COLUMNS, KEY_COLUMNS)
        )
        root = outputs[..., QUALITY_COLUMNS].logsumexp(dim=3)
        roots = targets[..., 0].where(targets[..., 0] == UNKNOWN, targets[..., 0] % 12)
        return (
            cross_entropy(chord, targets[..., 0])
            + 0.5 * cross_entropy(root, roots)
            + 0.7 * cross_entropy(bass, targets[..., 1])
            + 0.2 * cross_entropy(key, targets[..., 2])
            + binary_entropy(outputs[..., CHANGE_COLUMN].mean(dim=2), targets[..., 3])
        )


def _with_band(song: Song, changes: list[Change], collection: str, rng: np.random.Generator) -> Notes:
    top, bottom = list(metres(song).values())[-1]
    bar, jazz = 4 * top / bottom, collection == CHARTS
    parts = [as_part(bass_part(changes, bar, jazz, rng), 1, 32, 80)]
    parts += [as_part(chord_part(changes, bar, jazz, rng), 2, 0, 70) for _ in range(rng.integers(1, 3))]
    parts.append(as_part(solo_part(changes, bar, rng), 0, 0, 90) if jazz else song.pitched[on_top(song.pitched)])
    return in_order(np.concatenate(parts))


def _targets(loaded: Chorded, times: Times, shift: int, is_bare: bool) -> Ints:
    """For each eighth: the chord's row, its bass, the key, and whether the chord changes."""
    rows = [
        (
            12 * NEAREST_HEARD.get(c.quality, c.quality) + (c.root + shift) % 12,
            ((c.root if is_bare else c.bass) + shift) % 12,
        )
        if c
        else (UNKNOWN, UNKNOWN)
        for c in [None, *(change.chord for change in loaded.changes)]
    ]
    chords = np.array(rows)[
        np.searchsorted([change.time for change in loaded.changes], (times[1:] + times[:-1]) / 2 - 0.02)
    ]
    key = 12 * loaded.key.minor + (loaded.key.tonic + shift) % 12 if loaded.key else UNKNOWN
    is_known = (chords[:, 0] != UNKNOWN) & np.roll(chords[:, 0] != UNKNOWN, 1)
    changed = np.where(is_known, (chords != np.roll(chords, 1, axis=0)).any(axis=1), UNKNOWN)
    return np.column_stack([chords, np.full(len(chords), key), changed])
