"""The best sequence of states, for every decoder that has a score for each state and a cost for each move."""

from collections.abc import Iterable
from itertools import repeat

import numpy as np

from tuneit.music.arrays import Floats, Indices, Scores


def viterbi(scores: Scores, costs: float | Iterable[float] | Iterable[Floats]) -> Indices:
    """`scores` is (steps, states). `costs` is one price for any change of state, or one for each step but the first.

    A step's cost may also be a (from, to) matrix. Where staying ties with a change at one price, the path stays.
    """
    if not len(scores):
        return np.zeros(0, int)
    total = scores[0]
    came_from = np.tile(np.arange(scores.shape[1], dtype=np.int16), (len(scores), 1))
    moves = costs if isinstance(costs, Iterable) else repeat(costs)
    for own, sources, cost in zip(scores[1:], came_from[1:], moves, strict=False):
        if isinstance(cost, np.ndarray):
            options = total[:, None] - cost
            sources[:] = options.argmax(axis=0)
            total = options.max(axis=0) + own
        else:
            leader = total.argmax()
            floor = total[leader] - cost
            sources[total < floor] = leader
            total = np.maximum(total, floor) + own
    path = [int(total.argmax())]
    for sources in came_from[:0:-1]:
        path.append(int(sources[path[-1]]))
    return np.array(path[::-1])
