"""Each bar of each part as a vector, in which near relatives are near: same rhythm, same kind of note."""

from dataclasses import dataclass

import numpy as np

from tuneit.analysis.lead_sheet import TICKS
from tuneit.music.array_tools import is_in
from tuneit.music.arrays import BandNotes, Features, Indices
from tuneit.music.general_midi import CRASHES, HATS_AND_RIDES, KICKS, SNARES, TOMS
from tuneit.styles.band_notes import BASS, DRUMS, GRID, Strikes, by_part
from tuneit.styles.style import Style
from tuneit.styles.transcription import Transcription

KINDS = 5
KICK, SNARE, CYMBAL, TOM, OTHER = range(KINDS)
DRUM_KINDS = np.select(
    [is_in(np.arange(128), own) for own in (KICKS, SNARES, HATS_AND_RIDES + CRASHES, TOMS)], range(4), OTHER
)
# A bass note is the chord's own, a fifth, a third or something else; every pitched strike also counts as a strike.
STRIKE = 4
BASS_KINDS = np.array([0, 3, 3, 2, 2, 3, 3, 1, 3, 3, 3, 3])
CHORD, RISING, FALLING, REPEATED = range(4)


@dataclass(frozen=True, eq=False)
class BarVectors:
    """Of the whole bars in a song's main metre."""

    bar_beats: int
    numbers: Indices  # of each bar in the song
    first_beats: Indices
    bar_of_note: Indices  # or -1
    vectors: Features  # (parts, bars, places x kinds), of noughts and ones

    @staticmethod
    def of(song: Transcription) -> "BarVectors":
        beats, bar, notes = song.sheet.beats, song.sheet.bar, song.notes
        bar_beats = int(np.bincount(beats["bar_beats"], beats["heard"]).argmax()) or int(beats["bar_beats"][0])
        firsts = np.flatnonzero((beats["position"] == 0) & (np.bincount(bar)[bar] == bar_beats))
        row = np.full(bar[-1] + 1, -1)
        row[bar[firsts]] = np.arange(len(firsts))
        own, places = row[bar[notes["tick"] // TICKS]], beats["position"][notes["tick"] // TICKS]
        shape = max(song.parts, default=0) + 1, len(firsts), bar_beats
        return BarVectors(bar_beats, bar[firsts], firsts, own, _vectors(notes, own, places, shape))


def style_vectors(style: Style) -> Features:
    notes = style.notes[by_part(style.notes)]
    bar, place = np.divmod(notes["tick"] // TICKS, style.bar_beats)
    return _vectors(notes, bar, place, (max(style.parts) + 1, len(style.bars), style.bar_beats))


def _vectors(notes: BandNotes, bar: Indices, beat: Indices, shape: tuple[int, int, int]) -> Features:
    vectors, place = np.zeros((*shape, len(GRID), KINDS), np.float32), np.searchsorted(GRID, notes["tick"] % TICKS)
    for kinds, among in ((_kinds(notes), bar >= 0), (np.full(len(bar), STRIKE), (bar >= 0) & (notes["part"] != DRUMS))):
        vectors[notes["part"][among], bar[among], beat[among], place[among], kinds[among]] = 1
    # Shakers and congas are added as the sequencer pleased, over any groove.
    vectors[DRUMS, ..., OTHER] *= ~vectors[DRUMS, ..., :OTHER].any()
    return vectors.reshape(*shape[:2], shape[2] * len(GRID) * KINDS)


def unit(vectors: Features) -> Features:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)


def _kinds(notes: BandNotes) -> Indices:
    move = np.diff(notes["pitch"], prepend=0)
    line = np.select(
        [Strikes.of(notes).size > 1, notes["opens"], move > 0, move < 0], [CHORD, RISING, RISING, FALLING], REPEATED
    )
    bass = BASS_KINDS[(notes["pitch"] - notes["bass"]) % 12]
    return np.select([notes["part"] == DRUMS, notes["part"] == BASS], [DRUM_KINDS[notes["pitch"]], bass], line)
