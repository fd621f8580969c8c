"""The best sequence of states, for every decoder that has a score for each state and a cost for each move."""

from collections.abc import Iterable
from itertools import islice, repeat
from typing import Any

import numpy as np

from tuneit.music.arrays import Floats, Indices, Scores


def viterbi(scores: Scores, costs: float | Iterable[float] | Iterable[Floats]) -> Indices:
    """`scores` is (steps, states). `costs` is one price for any change of state, or one for each step but the first.

    A step's cost may also be a (from, to) matrix. Where staying ties with a change at one price, the path stays.
    """
    if not len(scores):
        return np.zeros(0, int)
    if not isinstance(costs, Iterable):
        # Often one state is so near the best at every step that no change could pay for itself.
        regrets = (scores.max(axis=1, keepdims=True) - scores).sum(axis=0)
        if regrets.min() < costs:
            return np.full(len(scores), regrets.argmin())
        costs = repeat(costs)
    moves: list[Any] = list(islice(costs, len(scores) - 1))
    totals = [total := scores[0]]
    for own, cost in zip(scores[1:], moves, strict=True):
        if isinstance(cost, np.ndarray):
            total = (total[:, None] - cost).max(axis=0) + own
        else:
            total = np.maximum(total, total[total.argmax()] - cost) + own
        totals.append(total)
    # Only the way back asks where each best score came from, which is much less work.
    path = [state := int(total.argmax())]
    for total, cost in zip(totals[-2::-1], moves[::-1], strict=True):
        if isinstance(cost, np.ndarray):
            state = int((total - cost[:, state]).argmax())
        elif total[state] < total[leader := total.argmax()] - cost:
            state = int(leader)
        path.append(state)
    return np.array(path[::-1])
