"""Draws pitches from the network's tables, one note after another."""

from typing import NamedTuple

import numpy as np

from tuneit.arranger.character import LEANING
from tuneit.arranger.features import CANDIDATES, PREVIOUS, REACH
from tuneit.arranger.rules import HAND, NARROWEST, Rules
from tuneit.music.arrays import Floats, Indices, Mask, Pitches, Scores

BASS_TEMPERATURE, CHORD_TEMPERATURE = 0.7, 0.35
FORBIDDEN, RESOLVING = 1e4, 100.0
# For each set of pitch classes as twelve bits, which of three octaves' pitches are in it.
IN_SET = (np.arange(4096, dtype=np.int16)[:, None] >> np.arange(12, dtype=np.int16) & 1).astype(np.float32)
IN_SET = IN_SET[:, np.arange(12 + CANDIDATES) % 12].copy()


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
    columns = (own.tolist() for own in (examples - REACH, links, opens, rules.above, rules.within_hand))
    for score, moves, again, passing, (base, linked, is_first, above, hand) in zip(
        scores.astype(np.float32), tables.moves, tables.again, rules.passing, zip(*columns, strict=True), strict=True
    ):
        for kind, link in enumerate(linked):
            if link >= 0:
                first = CANDIDATES - 1 - chosen[link]
                score += moves[kind, first : first + CANDIDATES]
        if is_first:
            played = 0
        else:
            score += again * IN_SET[played, base % 12 : base % 12 + CANDIDATES]
        if above >= 0 and (low := pitches[above] + narrowest[pitches[above] & 127] - base) > 0:
            score[:low] -= FORBIDDEN
        if hand >= 0:
            score[max(pitches[hand] + HAND + 1 - base, 0) :] -= FORBIDDEN
        if is_passing:
            for step in (-2, -1, 1, 2):
                if 0 <= (near := pitches[-1] + step - base) < CANDIDATES:
                    score[near] += RESOLVING
        best = int(score.argmax())
        is_passing = passing[best]
        chosen.append(best)
        sounds.append(is_good := score[best] > -FORBIDDEN / 2)
        # The notes above one that is left out still have to clear the one below it.
        pitches.append(base + best if is_good or above < 0 else pitches[above])
        played |= 1 << (base + best) % 12
    return np.array(chosen, int), np.array(sounds, bool)
