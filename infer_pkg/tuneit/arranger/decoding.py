"""Draws pitches from the network's tables, one note after another."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tuneit.arranger.character import LEANING
from tuneit.arranger.features import CANDIDATES, PREVIOUS, REACH
from tuneit.arranger.rules import HAND, NARROWEST, Rules
from tuneit.music.arrays import Floats, Indices, Mask, Pitches, Scores

BASS_TEMPERATURE, CHORD_TEMPERATURE = 0.7, 0.35
FORBIDDEN, RESOLVING = 1e4, 100.0


class Tables(NamedTuple):
    """A candidate's score is the sum of its entries."""

    alone: Scores  # (slots, candidates)
    moves: Scores  # (slots, links, 2 * candidates - 1), by its number less that of the linked note's pitch
    again: Scores  # (slots, candidates), if its part has already played that pitch class in this chord


def decode(
    tables: Tables,
    examples: Pitches,
    links: Indices,
    opens: Mask,
    rules: Rules,
    temperature: Floats,
    rng: np.random.Generator,
) -> tuple[Indices, Mask]:
    """Each slot's candidate, and whether it sounds: a note with no good pitch is left out.

    `opens` marks each part's first note under a chord. The tables are changed, which spares a copy of the largest.
    """
    noise = -np.log(rng.standard_exponential(tables.alone.shape, np.float32) + 1e-20)
    scores = tables.alone + temperature[:, None] * noise + rules.leaning - FORBIDDEN * ~rules.allowed
    tables.moves[:, PREVIOUS] += LEANING[rules.example_move]
    chosen: list[int] = []
    pitches: list[int] = []
    sounds, played, narrowest, is_passing = [], 0, NARROWEST.tolist(), False
    # Where each link's entries start, in one long row, if the linked note took the first candidate.
    moves = tables.moves.ravel()
    starts = np.arange(CANDIDATES - 1, len(moves), 2 * CANDIDATES - 1).reshape(links.shape)
    columns = (own.tolist() for own in (examples - REACH, links, starts, opens, rules.above, rules.within_hand))
    scores = scores.astype(np.float32)
    for row, (base, linked, own_starts, is_first, above, hand) in enumerate(zip(*columns, strict=True)):
        score = scores[row]
        for link, start in zip(linked, own_starts, strict=True):
            if link >= 0:
                first = start - chosen[link]
                score += moves[first : first + CANDIDATES]
        if is_first:
            played = 0
        else:
            score += tables.again[row] * _in_set(played, base % 12)
        if above >= 0 and (low := pitches[above] + narrowest[pitches[above] & 127] - base) > 0:
            score[:low] -= FORBIDDEN
        if hand >= 0:
            score[max(pitches[hand] + HAND + 1 - base, 0) :] -= FORBIDDEN
        if is_passing:
            for step in (-2, -1, 1, 2):
                if 0 <= (near := pitches[-1] + step - base) < CANDIDATES:
                    score[near] += RESOLVING
        best = int(score.argmax())
        is_passing = rules.passing.item(row, best)
        chosen.append(best)
        sounds.append(is_good := score.item(best) > -FORBIDDEN / 2)
        # The notes above one that is left out still have to clear the one below it.
        pitches.append(base + best if is_good or above < 0 else pitches[above])
        played |= 1 << (base + best) % 12
    return np.array(chosen, int), np.array(sounds, bool)


@lru_cache(maxsize=1 << 14)
def _in_set(pitch_classes: int, lowest: int) -> Floats:
    """Which candidates, from the pitch class `lowest` up, are in a set of twelve bits."""
    return (pitch_classes >> np.arange(lowest, lowest + CANDIDATES) % 12 & 1).astype(np.float32)
