"""The instruments that a genre gives its tunes."""

import numpy as np

from tuneit.performance.expression import FIXED_PITCH
from tuneit.styles.transcription import Transcription

LEADS = 4
# Basses, ensembles, voices, pads and effects, which sequencers use to stand in for a singer or an orchestra.
NOT_SOLOISTS = frozenset([*range(32, 40), *range(44, 56), *range(88, 110), *range(111, 128)])


def usual_leads(songs: list[Transcription]) -> list[list[int]]:
    """[program, lowest, highest] of the most used that stand out from a keyboard, in the range that they are given."""
    played = [
        (song.lead, *np.percentile(song.sheet.tune["pitch"], [2, 98]))
        for song in songs
        if song.lead is not None and song.lead not in NOT_SOLOISTS | FIXED_PITCH
    ]
    programs, lows, highs = np.reshape(played, (-1, 3)).T
    names, counts = np.unique(programs, return_counts=True)
    return [
        [int(name), round(np.percentile(lows[programs == name], 10)), round(np.percentile(highs[programs == name], 90))]
        for name in names[np.argsort(-counts, kind="stable")][:LEADS]
    ]
