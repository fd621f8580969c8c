"""Teaches the bar network, on sixteenths, and the beat network, on songs that are played as if without a click."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from torch import Tensor, nn

from tuneit.analysis.accents import LOW, frames_on_onsets, frames_on_sixteenths, heard_notes
from tuneit.analysis.bars import BAR_STATES, FIRST_STATE, sixteenths_in
from tuneit.analysis.beats import FRAME, PERIODS, is_free_time
from tuneit.music.array_tools import joined
from tuneit.music.arrays import Mask, Times
from tuneit.music.general_midi import SUSTAIN
from tuneit.music.grid import metres, written_grid
from tuneit.music.skyline import at_bottom
from tuneit.music.song import Song, controller, in_order
from tuneit_train.analysis.labels import labelled_beats
from tuneit_train.analysis.task import UNKNOWN, Example, Task, at_tempo, binary_entropy, cross_entropy, stretch_of
from tuneit_train.data.labelled import Labelled, Piece
from tuneit_train.networks.analysis import FrameNet

ON_THE_BEAT = 0.05  # seconds
PASSAGE = 3  # bars on either side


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


class BarTask(RhythmTask):
    shares: ClassVar = {
        "pop909": 0.3,
        "classical": 0.1,
        "nottingham": 0.14,
        "piano": 0.08,
        "classic": 0.15,
        "songs": 0.19,
        "named-melody": 0.04,
    }
    steps, batch_size, frames = 7000, 16, 256

    @staticmethod
    def network(features: int) -> nn.Module:
        return FrameNet(features, len(BAR_STATES), (1, 2, 3, 4, 6, 8, 12, 16, 24, 32))

    def example(self, loaded: Counted, collection: str, rng: np.random.Generator) -> Example:
        song, downbeats = _thinned(loaded.song, self.frames * 4, rng), loaded.beats[loaded.is_downbeat]
        origin = downbeats[0] + np.floor((heard_notes(song)["start"][0] - downbeats[0]) * 4 + 0.5) / 4
        # Scores have no tempo of their own, so theirs must teach nothing.
        pace = np.exp(
            rng.normal(0.1, 0.25)
            if collection in ("classical", "nottingham") and rng.random() < 0.7
            else rng.normal(0, 0.08)
        )
        features = frames_on_sixteenths(at_tempo(song, pace), origin)
        times = origin + np.arange(len(features)) / 4
        bar = np.clip(np.searchsorted(downbeats, times + 0.1) - 1, 0, len(downbeats) - 2)
        place, length = (np.rint(4 * span).astype(int) for span in (times - downbeats[bar], np.diff(downbeats)[bar]))
        is_compound = np.interp(times, loaded.beats[:-1], np.diff(loaded.beats)).round(1) == 1.5
        targets = np.full(len(times), UNKNOWN)
        for metre, first in FIRST_STATE.items():
            fits = (length == sixteenths_in(metre)) & (is_compound == (metre[1] == 8)) & (place >= 0) & (place < length)
            # An odd bar among others is a join, which the decoder finds by itself.
            if fits.mean() > 0.2:
                targets[fits] = first + place[fits]
        if collection == "pop909":
            targets[a_beat_off(loaded)[bar] & (length == 16)] = UNKNOWN
        # With all its features at hand, the network learns the songs by heart.
        return features * (rng.random(features.shape[1]) > rng.choice([0, 0.1, 0.2])), targets

    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        return cross_entropy(outputs, targets)


class BeatTask(RhythmTask):
    shares: ClassVar = {
        "piano": 0.33,
        "classic": 0.3,
        "classical": 0.1,
        "pop909": 0.07,
        "songs": 0.17,
        "nottingham": 0.03,
    }
    steps, batch_size, frames = 5000, 16, 256

    @staticmethod
    def network(features: int) -> nn.Module:
        return FrameNet(features, 2 + len(PERIODS), (1, 2, 3, 4, 6, 8, 12, 16, 1, 2, 4, 24))

    def example(self, loaded: Counted, collection: str, rng: np.random.Generator) -> Example:
        song = _thinned(loaded.song, self.frames * 3, rng)
        seconds = _performer(song, collection, rng)
        notes, controls, looseness = song.notes.copy(), song.controls.copy(), rng.uniform(0.003, 0.018)
        start = seconds(notes["start"])
        _, chord = np.unique(notes["start"], return_inverse=True)
        start += rng.normal(0, looseness, chord.max() + 1)[chord] + rng.normal(0, 0.6 * looseness, len(notes))
        length = (seconds(notes["end"]) - seconds(notes["start"])) * np.exp(
            rng.normal(rng.uniform(-0.4, 0.05), rng.uniform(0, 0.35), len(notes))
        )
        if rng.random() < 0.4:
            length = np.minimum(
                length, rng.uniform(0.15, 1.0) * np.exp(rng.normal(0, 0.5, len(notes)))
            )  # the pedal holds the rest
        # At the default tempo a quarter note is half a second.
        notes["start"], notes["end"], controls["time"] = (
            2 * start,
            2 * (start + length + 0.01),
            2 * seconds(controls["time"]),
        )
        notes["velocity"] = np.clip(notes["velocity"] + rng.normal(0, rng.uniform(2, 8), len(notes)), 1, 127)
        times, features = frames_on_onsets(Song(in_order(notes), controls[: None if rng.random() < 0.3 else 0]))
        beats, is_downbeat = _counted(loaded)
        beats, times = seconds(beats), times / 2
        nearest = np.searchsorted((beats[1:] + beats[:-1]) / 2, times)
        on_beat = np.abs(beats[nearest] - times) < ON_THE_BEAT
        periods = np.interp(times, beats[:-1], np.diff(beats))
        period = np.abs(np.log(np.maximum(periods, 1e-3)[:, None] / (PERIODS * FRAME))).argmin(axis=1)
        return features, np.column_stack([on_beat, on_beat & is_downbeat[nearest], period])

    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        on_beats = binary_entropy(outputs[..., :2], targets[..., :2])
        return 2 * on_beats + 0.15 * cross_entropy(outputs[..., 2:], targets[..., 2])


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


def a_beat_off(loaded: Counted) -> Mask:
    """Which labelled bars lie in a passage whose long bass notes fall on a weak beat. POP909 has many such slips."""
    beats, notes, bar = loaded.beats, loaded.song.pitched, np.maximum(np.cumsum(loaded.is_downbeat) - 1, 0)
    position = (np.arange(len(beats)) - np.flatnonzero(loaded.is_downbeat)[bar]) % 4
    bass = notes[at_bottom(notes) & (notes["pitch"] < LOW)]
    beat = np.searchsorted((beats[1:] + beats[:-1]) / 2, bass["start"])
    held = np.minimum(bass["held"] - bass["start"], 2) * (np.abs(bass["start"] - beats[beat]) < 0.15)
    weights = np.bincount(4 * bar[beat] + position[beat], held, 4 * bar[-1] + 4).reshape(-1, 4)
    around = np.abs(np.arange(len(weights))[:, None] - np.arange(len(weights))) <= PASSAGE
    weights = around @ weights
    return weights[:, 1::2].max(axis=1) > weights[:, 0]


def _thinned(song: Song, notes: int, rng: np.random.Generator) -> Song:
    """A stretch of the song, at times without its drums, its dynamics or its pedal."""
    thin = song.notes[song.is_pitched | (song.notes["drum"] & (rng.random() < 0.6))]
    thin = stretch_of(replace(song, notes=thin), notes * (1 + (len(np.unique(thin["part"])) > 4)), rng).notes.copy()
    thin = song.pitched.copy() if thin["drum"].all() else thin
    if rng.random() < 0.25:
        thin["velocity"] = 80
    thin["pitch"] += ~thin["drum"] * rng.integers(-4, 5)
    return replace(song, notes=thin, controls=controller(song.controls, SUSTAIN)[: None if rng.random() < 0.6 else 0])


def _performer(song: Song, collection: str, rng: np.random.Generator) -> Callable[[Times], Times]:
    """Quarter notes to seconds, with slow and quick rubato on top of the file's own."""
    knots = np.arange(np.floor(song.notes["start"][0]) - 8, song.notes["end"].max() + 8, 0.25)
    freedom = rng.uniform(0, 0.5 if collection in ("songs", "pop909") else 1.2)
    pace = np.full(len(knots) - 1, rng.normal(0, 0.3 if collection == "classical" else 0.12))
    for span, depth in ((32, 0.1), (8, 0.1), (2, 0.08)):
        pace += (
            freedom * depth * np.interp(np.arange(len(pace)) / span, np.arange(len(pace)), rng.normal(size=len(pace)))
        )
    elapsed = joined(0, np.cumsum(np.diff(song.seconds(knots)) * np.exp(pace)))
    return lambda quarters: (
        np.interp(quarters, knots, elapsed) + 0.5 * (quarters - np.clip(quarters, knots[0], knots[-1]))
    )


def _counted(loaded: Counted) -> tuple[Times, Mask]:
    """The beats as a player counts them: halves in 2/2, and eighths in a slow 3/8."""
    (top, bottom), downbeats = list(metres(loaded.song).values())[-1], loaded.beats[loaded.is_downbeat]
    if len(set(metres(loaded.song).values())) > 1 or not (bottom == 2 or (top, bottom) == (3, 8)):
        return loaded.beats, loaded.is_downbeat
    if bottom == 8 and np.median(np.diff(loaded.song.seconds(downbeats))) < 0.9:
        return loaded.beats, loaded.is_downbeat
    beats = (downbeats[:, None] + np.arange(top) * 4 / bottom).ravel()
    return beats, np.arange(len(beats)) % top == 0
