"""What gets evaluated: the model, the model with a part taken away, and ways to cheat."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.analysis.lead_sheet import LeadSheet
from tuneit.arranger.arranger import Generator, arrange
from tuneit.arranger.band import BandGenerator
from tuneit.arranger.settings import Settings
from tuneit.midi.read import parse_midi
from tuneit.midi.write import midi_bytes
from tuneit.music.array_tools import joined
from tuneit.music.arrays import Slots
from tuneit.music.piano_roll import PHRASE_BEATS
from tuneit.music.song import Song, in_order, make_notes
from tuneit.styles.style import Part

LOW_A = 33
System = Callable[[Analysis, Generator, Settings], Song]


def _as_written(analysis: Analysis, generator: Generator, settings: Settings) -> Song:
    return parse_midi(midi_bytes(arrange(analysis, generator, settings).song))


def _low_a(analysis: Analysis, _generator: Generator, _settings: Settings) -> Song:
    starts = np.arange(0, analysis.song.pitched["end"].max(), PHRASE_BEATS)
    added = make_notes(starts, starts + PHRASE_BEATS, np.full(len(starts), LOW_A))
    return replace(analysis.song, notes=in_order(joined(analysis.song.pitched, added)))


def _octave_up(analysis: Analysis, _generator: Generator, _settings: Settings) -> Song:
    notes = analysis.song.pitched.copy()
    notes["pitch"] += 12
    return replace(analysis.song, notes=notes)


class Transposing(BandGenerator):
    """The band without its network: each pattern moves, by the shorter way, from its own root to the song's."""

    def voice(
        self,
        slots: Slots,
        sheet: LeadSheet,
        parts: dict[int, Part],
        rng: np.random.Generator,
        ending: int | None = None,
    ) -> Slots:
        moved = slots.copy()
        moved["pitch"] += (slots["root"] - slots["example"]["root"] + 6) % 12 - 6
        return moved


def _without_network(analysis: Analysis, generator: Generator, settings: Settings) -> Song:
    return _as_written(
        analysis, Transposing(**vars(generator)) if isinstance(generator, BandGenerator) else generator, settings
    )


SYSTEMS: dict[str, System] = {
    "model": _as_written,
    "no network": _without_network,
    "copy": lambda analysis, _generator, _settings: analysis.song,
    "low A": _low_a,
    "octave up": _octave_up,
}
ARRANGED = ("model", "no network")  # the others are the same for every target
