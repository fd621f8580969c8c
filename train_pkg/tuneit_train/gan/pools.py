"""One genre's training phrases, from which batches are drawn."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from tuneit.errors import TuneitError
from tuneit.music.arrays import Indices
from tuneit.music.piano_roll import SOUNDING
from tuneit.styles.band_notes import runs
from tuneit.styles.style import Style
from tuneit_train.data.dataset import Dataset
from tuneit_train.gan.note_tables import Columns, placed_notes, real_notes, tune_rolls

Batch = dict[str, Any]
PHRASES_PER_SONG = 16
PLACED_PER_SONG, FEWEST_NOTES, NOTES_A_PHRASE = 3, 8, 96


@dataclass
class RollPool:
    rolls: Tensor

    @staticmethod
    def load(data: Dataset, genre: str, split: str, limit: int) -> "RollPool":
        rng, rolls, total = np.random.default_rng(0), [], 0
        for entry in data.entries(genre, split):
            own = data.phrases(entry)[:, SOUNDING]
            rolls.append(own[rng.permutation(len(own))[: min(_most(split), limit - total)]])
            if (total := total + len(rolls[-1])) == limit:
                break
        return RollPool(torch.from_numpy(np.concatenate(rolls)))

    def draw(self, size: int, target: int | None, device: torch.device) -> Batch:
        self.rolls = self.rolls.to(device)
        return {"roll": self.rolls[torch.randint(len(self.rolls), (size,), device=device)]}


class Ragged:
    """Phrases of any number of notes, end to end."""

    def __init__(self, songs: list[tuple[Columns, Indices]]) -> None:
        """Each song's notes in order of phrase, and how many each phrase has."""
        self.counts = np.concatenate([counts for _, counts in songs])
        self.firsts = np.cumsum(self.counts) - self.counts
        self.columns = {name: np.concatenate([own[name] for own, _ in songs]) for name in songs[0][0]}

    def phrases(self, numbers: Indices) -> Columns:
        rows, phrase = runs(self.firsts[numbers], self.counts[numbers])
        return self.notes(rows) | {"phrase": phrase}

    def notes(self, rows: Indices) -> Columns:
        return {name: values.take(rows, axis=0) for name, values in self.columns.items()}


class NotePool:
    """Real phrases, and some of them with the styles of other genres placed over their chords.

    They stay on the CPU, where the decoder runs.
    """

    def __init__(
        self, data: Dataset, genre: str, number: int, split: str, limit: int, targets: dict[int, list[Style]]
    ) -> None:
        """Genres are numbered as in the run, which is one less than in the network."""
        rng, tunes, total = np.random.default_rng(0), [], 0
        real: list[tuple[Columns, Indices]] = []
        placed: dict[int, list[tuple[Columns, Indices]]] = defaultdict(list)
        self.sources: dict[int, list[int]] = defaultdict(list)
        entries = data.entries(genre, split)
        # A small genre is paired several times over, with other examples.
        repeats = int(np.clip(limit // (_most(split) * len(entries)), 1, 4 if data.has_songs else 1))
        most = min(_most(split), max(limit // len(entries), 1))
        for entry in entries * max(repeats, -(-2 * len(targets) // len(entries))):
            if total >= limit and len(placed) == len(targets):
                break
            if not (song := data.band(entry)) or not (notes := real_notes(song, number + 1, rng)):
                continue
            phrases = rng.permutation(np.flatnonzero(np.bincount(notes["phrase"]) >= FEWEST_NOTES))[:most]
            if not len(phrases):
                continue
            if targets:
                target = list(targets)[len(real) % len(targets)]
                style = targets[target][rng.integers(len(targets[target]))]
                if own := placed_notes(song, style, target + 1, rng):
                    rows = np.flatnonzero(np.isin(phrases[:PLACED_PER_SONG], own["phrase"]))
                    placed[target].append(_cut(own, phrases[rows]))
                    self.sources[target] += (total + rows).tolist()
            real.append(_cut(notes, phrases))
            tunes.append(tune_rolls(song.sheet, phrases))
            total += len(phrases)
        if not total or not all(self.sources[target] for target in targets):
            raise TuneitError(f"{data.folder}: too few accompanied {genre} phrases in the {split} split")
        self.real, self.tunes = Ragged(real), np.concatenate(tunes)
        self.placed = {target: Ragged(own) for target, own in placed.items()}

    def draw(self, size: int, target: int | None, device: torch.device) -> Batch:
        # Notes from all over teach more than as many from a few phrases.
        batch = {"mixed": self.real.notes(torch.randint(int(self.real.counts.sum()), (size * NOTES_A_PHRASE,)).numpy())}
        if target is None:
            return batch
        chosen = torch.randint(len(self.sources[target]), (size,)).numpy()
        sources = np.take(self.sources[target], chosen)
        return batch | {
            "real": self.real.phrases(sources),
            "placed": self.placed[target].phrases(chosen),
            "tune": self.tunes[sources],
        }


Pool = RollPool | NotePool


def _most(split: str) -> int:
    return PHRASES_PER_SONG if split == "train" else 4


def _cut(notes: Columns, phrases: Indices) -> tuple[Columns, Indices]:
    phrase, rows = np.nonzero(phrases[:, None] == notes["phrase"])
    return {name: values[rows] for name, values in notes.items() if name != "phrase"}, np.bincount(
        phrase, None, len(phrases)
    )
