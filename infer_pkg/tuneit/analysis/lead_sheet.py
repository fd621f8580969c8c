"""The lead sheet: all that the band is told about a song. Hiding the rest is what makes it rearrange."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.analysis.swing import STRAIGHT
from tuneit.music.array_tools import copied, joined, median
from tuneit.music.arrays import Beats, ChordSpans, Floats, Indices, Mask, Notes, Tune
from tuneit.music.chords import Chord
from tuneit.music.grid import bar_of_beats

TICKS = 12  # in a beat, which holds sixteenths and triplets
SWUNG = 0.58  # an off-beat later than this is on the triplet

CHORD_SPAN = np.dtype(
    [
        ("tick", "i4"),  # it lasts until the next
        ("root", "i1"),
        ("quality", "i1"),
        ("bass", "i1"),
        ("tones", "?", 12),  # by pitch class, tensions included
    ]
)
TUNE_NOTE = np.dtype([("start", "f4"), ("end", "f4"), ("pitch", "i2")])  # in beats


@dataclass(frozen=True, eq=False)
class LeadSheet:
    beats: Beats
    scales: Indices  # of each beat: the row of SCALES that fits the passage
    chords: ChordSpans
    tune: Tune
    is_written: bool = False  # someone wrote the chords down

    @cached_property
    def bar(self) -> Indices:
        return bar_of_beats(self.beats["position"])

    @property
    def tempo(self) -> float:
        return float(60 / median(self.beats["seconds"]))

    @property
    def swings(self) -> Mask:
        return (self.beats["offbeat"] > SWUNG) & ~self.beats["ternary"]

    @property
    def offbeat(self) -> float:
        """Where the off-beats fall: half way, unless most of the song swings or is in triplets."""
        heard = self.beats["offbeat"][self.beats["heard"]]
        late = heard[heard > STRAIGHT]
        return round(float(median(late)), 3) if 2 * len(late) > len(heard) else STRAIGHT

    @property
    def is_ternary(self) -> bool:
        return bool(2 * np.sum(self.beats["ternary"] & self.beats["heard"]) > self.beats["heard"].sum())


def lead_sheet(analysis: Analysis, melody: Notes | None = None, offbeat: Floats | None = None) -> LeadSheet:
    """By default as the input has it. A band gives the melody as it will sound, and its own off-beats."""
    grid, beats = analysis.grid, copied(analysis.chart.beats)
    melody = analysis.song.pitched.compress(analysis.is_melody) if melody is None else melody
    if offbeat is not None:
        beats["offbeat"] = offbeat
    tune = np.zeros(len(melody), TUNE_NOTE)
    tune["start"], tune["end"] = grid.in_beats(melody["start"]), grid.in_beats(melody["end"])
    tune["pitch"] = melody["pitch"]

    # Where there is no chord the band rests, and the one before stands in.
    played = [(time, chord) for time, chord in analysis.changes if chord] or [(0.0, Chord(0, 0, 0))]
    chords = np.zeros(len(played), CHORD_SPAN)
    chords[["root", "quality", "bass"]] = [chord[:3] for _, chord in played]
    classes = [chord.pitch_classes for _, chord in played]
    chords["tones"][np.repeat(np.arange(len(classes)), list(map(len, classes))), list(chain(*classes))] = True
    ticks = np.rint(TICKS * grid.in_beats(np.array([time for time, _ in played]))).astype(int)
    is_late = (ticks % TICKS == TICKS // 2) & (beats["offbeat"][np.minimum(ticks // TICKS, len(beats) - 1)] > SWUNG)
    chords["tick"] = joined(0, (ticks + 2 * is_late)[1:])
    chords = chords.compress(np.diff(chords["tick"], append=len(beats) * TICKS) > 0)
    sounds = chords[["root", "quality", "bass", "tones"]]
    chords = chords.compress(joined(True, sounds[1:] != sounds[:-1]))
    return LeadSheet(beats, analysis.chart.harmony["scale"], chords, tune, any(chord.spelling for _, chord in played))
