"""Teaches the beat network, on songs that are played as if without a click."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np
from torch import Tensor, nn

from tuneit.analysis.accents import frames_on_onsets
from tuneit.analysis.beats import FRAME, PERIODS
from tuneit.music.array_tools import joined
from tuneit.music.arrays import Mask, Times
from tuneit.music.grid import metres
from tuneit.music.song import Song, in_order
from tuneit_train.analysis.rhythm import Counted, RhythmTask, thinned
from tuneit_train.analysis.task import Example, binary_entropy, cross_entropy
from tuneit_train.networks.analysis import FrameNet

ON_THE_BEAT = 0.05  # seconds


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
        song = thinned(loaded.song, self.frames * 3, rng)
        seconds = _performer(song, collection, rng)
        notes, controls, looseness = song.notes.copy(), song.controls.copy(), rng.uniform(0.003, 0.018)
        start = seconds(notes["start"])
        _, chord = np.unique(notes["start"], return_inverse=True)
        start += rng.normal(0, looseness, chord.max() + 1)[chord] + rng.normal(0, 0.6 * looseness, len(notes))
        length = (seconds(notes["end"]) - seconds(notes["start"])) * np.exp(
            rng.normal(rng.uniform(-0.4, 0.05), rng.uniform(0, 0.35), len(notes))
        )
        if rng.random() < 0.4:
            # The pedal holds the rest.
            length = np.minimum(length, rng.uniform(0.15, 1.0) * np.exp(rng.normal(0, 0.5, len(notes))))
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
