"""Teaches the bar network, on sixteenths."""

from typing import ClassVar

import numpy as np
from torch import Tensor, nn

from tuneit.analysis.accents import LOW, frames_on_sixteenths, heard_notes
from tuneit.analysis.bars import BAR_STATES, FIRST_STATE, sixteenths_in
from tuneit.music.arrays import Mask
from tuneit.music.skyline import at_bottom
from tuneit_train.analysis.rhythm import Counted, RhythmTask, thinned
from tuneit_train.analysis.task import UNKNOWN, Example, at_tempo, cross_entropy
from tuneit_train.networks.analysis import FrameNet

PASSAGE = 3  # bars on either side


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
        song, downbeats = thinned(loaded.song, self.frames * 4, rng), loaded.beats[loaded.is_downbeat]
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
