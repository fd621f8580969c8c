"""What gets evaluated: the model, the model with a part taken away, and ways to cheat."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.arranger.arranger import arrange
from tuneit.arranger.generators import Generator
from tuneit.arranger.settings import Settings
from tuneit.midi.read import parse_midi
from tuneit.midi.write import midi_bytes
from tuneit.music.arrays import (
    Notes,
)
from tuneit.music.piano_roll import PHRASE_BEATS
from tuneit.music.song import Song, make_notes

LOW_A = 33
# Each gives the output's pitched notes.
System = Callable[[Analysis, Generator, Settings], Notes]


def _as_written(song: Song) -> Notes:
    return parse_midi(midi_bytes(song)).pitched


def _low_a(analysis: Analysis, _generator: Generator, _settings: Settings) -> Notes:
    starts = np.arange(0, analysis.song.pitched["end"].max(), PHRASE_BEATS)
    return np.append(analysis.song.pitched, make_notes(starts, starts + PHRASE_BEATS, np.full(len(starts), LOW_A)))


def _octave_up(analysis: Analysis, _generator: Generator, _settings: Settings) -> Notes:
    notes = analysis.song.pitched.copy()
    notes["pitch"] += 12
    return notes


SYSTEMS: dict[str, System] = {
    "model": lambda analysis, generator, settings: _as_written(arrange(analysis, generator, settings)),
    "no generator": lambda analysis, generator, settings: _as_written(
        arrange(analysis, generator, settings, rewrite=False)
    ),
    "no feel": lambda analysis, generator, settings: _as_written(
        arrange(analysis, replace(generator, feel=None), settings)
    ),
    "copy": lambda analysis, _generator, _settings: analysis.song.pitched,
    "low A": _low_a,
    "octave up": _octave_up,
}
