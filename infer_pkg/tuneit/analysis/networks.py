"""How the analysis reaches its networks."""

from collections.abc import Hashable
from typing import Protocol

import numpy as np

from tuneit.music.arrays import Features, OnnxValue, Scores

NETWORKS = ("keyboard-melody", "band-melody", "bars", "beats", "chords")
# Longer songs go through in windows, which bounds the memory, with a margin that is all that a network can see.
# The chord network has twelve rows a frame, and is fastest while they fit the processor's cache.
WINDOWS_AND_MARGINS = {"bars": (8192, 128), "beats": (8192, 128), "chords": (256, 16)}
FEWEST_FRAMES = 9  # ONNX Runtime 1.23 cannot shift a window by its whole length, and the chord network shifts by 8


class Networks(Hashable, Protocol):
    def analysis_scores(self, network: str, *inputs: OnnxValue) -> Scores: ...


def frame_scores(networks: Networks, network: str, features: Features) -> Scores:
    """One row for each row of `features`."""
    pieces, (size, reach) = [], WINDOWS_AND_MARGINS[network]
    if (missing := FEWEST_FRAMES - len(features)) > 0:
        silence = np.zeros((missing, *features.shape[1:]), features.dtype)
        return frame_scores(networks, network, np.concatenate([features, silence]))[:-missing]
    for first in range(0, len(features), size):
        margin = min(first, reach)
        window = np.ascontiguousarray(features[None, first - margin : first + size + reach])
        pieces.append(networks.analysis_scores(network, window)[0, margin : margin + size])
    return np.concatenate(pieces)


def log_softmax(scores: Scores) -> Scores:
    scores = scores - scores.max(axis=-1, keepdims=True)
    return scores - np.log(np.exp(scores).sum(axis=-1, keepdims=True))
