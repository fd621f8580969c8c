"""Measures a genre's swing, accents, articulation and instruments on its training songs."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuneit.analysis.roles import BASS, CHORDS, MELODY
from tuneit.analysis.step_chart import StepChart
from tuneit.analysis.swing import STRAIGHT, TRIPLET
from tuneit.music.arrays import (
    Floats,
    StepNotes,
)
from tuneit.music.piano_roll import STEPS_PER_BEAT
from tuneit.performance.expression import FIXED_PITCH
from tuneit.performance.feel import Feel

ROLES = {"melody": MELODY, "chords": CHORDS, "bass": BASS}
TEMPOS = (70, 90, 110, 130, 160, 200)
SWINGING_GENRE = 0.2  # the share of songs that swing
LIGHTEST_SWING = 0.585  # any less and it is not heard as swing
FULL_SWING = 2 / 3  # the share of songs at a tempo that must swing for ours to swing as deeply as they do
ACCENT_STEPS = 2 * STEPS_PER_BEAT
MELODY_INSTRUMENTS = 4
# Ensembles, voices, pads and effects, which sequencers use to stand in for a singer or an orchestra.
NOT_SOLOISTS = frozenset([*range(44, 56), *range(88, 128)])
# Figures come from any instrument, and only pianos and plucked basses can play them all.
PLAYERS = {CHORDS: range(6), BASS: [*range(6), *range(32, 40)]}


def fit_feel(charts: Iterable[StepChart]) -> Feel:
    seen: dict[str, list[Any]] = defaultdict(list)
    for chart in charts:
        seen["swing"].append((chart.tempo, song_swing(chart)))
        for name, role in ROLES.items():
            if len(notes := chart.notes[chart.notes["role"] == role]):
                seen[f"{name} accents"].append(_accents(notes, chart))
                seen[f"{name} gate"].append(np.minimum(notes["gate"], 1).mean(dtype=float))
                # A file left all on one program says nothing about the choice of instruments.
                if len(np.unique(chart.notes["program"])) > 1:
                    program = np.bincount(notes["program"]).argmax()
                    seen[f"{name} instrument"].append((program, *np.percentile(notes["pitch"], [2, 98])))
    played = ("chords", "bass")
    return Feel(
        _swing(np.array(seen["swing"]).reshape(-1, 2)),
        {name: np.mean(seen[f"{name} accents"], axis=0).round(1).tolist() for name in played},
        {name: round(float(np.median(seen[f"{name} gate"])), 2) for name in played},
        {name: _instruments(np.array(seen[f"{name} instrument"]).reshape(-1, 3), role) for name, role in ROLES.items()},
    )


def song_swing(chart: StepChart) -> float:
    """Where the song's off-beats fall: half way, unless most of it swings."""
    offbeat = chart.beats["offbeat"][~chart.beats["ternary"] & chart.beats["heard"]]
    swung = offbeat[offbeat > STRAIGHT]
    return float(np.median(swung)) if 2 * len(swung) > len(offbeat) else STRAIGHT


def _swing(songs: NDArray[np.void]) -> list[list[float]]:
    """At each tempo: the swing of the songs that swing, lightened where few do."""
    tempo, offbeat = songs.T
    swings = offbeat > STRAIGHT
    if swings.sum() <= SWINGING_GENRE * len(swings):
        return []
    curve = []
    for centre in TEMPOS:
        weight = np.exp(-((np.log(tempo / centre) / 0.15) ** 2) / 2) + 1e-6
        depth, share = np.average(offbeat[swings], weights=weight[swings]), np.average(swings, weights=weight)
        value = LIGHTEST_SWING + (min(depth, TRIPLET) - LIGHTEST_SWING) * min(share / FULL_SWING, 1)
        curve.append([float(centre), round(float(value), 3)])
    return curve


def _accents(notes: StepNotes, chart: StepChart) -> Floats:
    beat, step = np.divmod(notes["step"], STEPS_PER_BEAT)
    place = (chart.beats["position"][beat] * STEPS_PER_BEAT + step) % ACCENT_STEPS
    louder = np.bincount(place, notes["velocity"] - notes["velocity"].mean(), ACCENT_STEPS)
    return louder / np.maximum(np.bincount(place, None, ACCENT_STEPS), 1)


def _instruments(songs: NDArray[np.void], role: int) -> list[list[int]]:
    """The most used programs. The tune prefers those that stand out from a keyboard, in the range they are given."""
    programs, counts = np.unique(songs[:, 0].astype(int), return_counts=True)
    ranked = [
        program for program in programs[np.argsort(-counts, kind="stable")].tolist() if program not in NOT_SOLOISTS
    ]
    if role in PLAYERS:
        return [[program, 0, 127] for program in ranked if program in PLAYERS[role]][:1]
    soloists = [program for program in ranked if program not in FIXED_PITCH][:MELODY_INSTRUMENTS]
    ranges = (songs[songs[:, 0] == program] for program in soloists)
    return [
        [int(own[0, 0]), round(np.percentile(own[:, 1], 15)), round(np.percentile(own[:, 2], 85))] for own in ranges
    ]
