"""Songs with their beats, for the bar and beat networks."""

from dataclasses import dataclass, replace

import numpy as np

from tuneit.analysis.beats import is_free_time
from tuneit.music.arrays import Mask, Times
from tuneit.music.general_midi import SUSTAIN
from tuneit.music.grid import written_grid
from tuneit.music.song import Song, controller
from tuneit_train.analysis.labels import labelled_beats
from tuneit_train.analysis.task import Task, stretch_of
from tuneit_train.data.labelled import Labelled, Piece


@dataclass(frozen=True)
class Counted:
    song: Song
    beats: Times
    is_downbeat: Mask


class RhythmTask(Task):
    def load(self, data: Labelled, piece: Piece) -> Counted | None:
        song = data.song(piece)
        if len(song.pitched) < 32:
            return None
        loaded = Counted(song, *labelled_beats(data, piece, song))
        is_checked = piece.collection in ("pop909", "classical", "nottingham", "piano")
        return loaded if loaded.is_downbeat.sum() > 3 and (is_checked or has_likely_bars(song)) else None


def has_likely_bars(song: Song) -> bool:
    """Whether an unchecked file has a signature and a grid, with most long notes on its downbeats."""
    if not song.events_of("time_signature") or is_free_time(song):
        return False
    grid, notes = written_grid(song), song.pitched
    place = grid.in_beats(notes["start"])
    beat = np.minimum(np.rint(place).astype(int), len(grid) - 1)
    weights = np.bincount(
        grid.position[beat], np.minimum(notes["end"] - notes["start"], 4) * (np.abs(place - beat) < 0.12), 2
    )
    return bool(weights[0] > 1.15 * weights[1:].max())


def thinned(song: Song, notes: int, rng: np.random.Generator) -> Song:
    """A stretch of the song, at times without its drums, its dynamics or its pedal."""
    thin = song.notes[song.is_pitched | (song.notes["drum"] & (rng.random() < 0.6))]
    thin = stretch_of(replace(song, notes=thin), notes * (1 + (len(np.unique(thin["part"])) > 4)), rng).notes.copy()
    thin = song.pitched.copy() if thin["drum"].all() else thin
    if rng.random() < 0.25:
        thin["velocity"] = 80
    thin["pitch"] += ~thin["drum"] * rng.integers(-4, 5)
    return replace(song, notes=thin, controls=controller(song.controls, SUSTAIN)[: None if rng.random() < 0.6 else 0])
