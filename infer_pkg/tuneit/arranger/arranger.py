"""One song in, its arrangement out."""

from typing import NamedTuple

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.arranger.band import BandGenerator
from tuneit.arranger.intro import room_for_intro, with_intro
from tuneit.arranger.redrawing import RollGenerator
from tuneit.arranger.settings import AUTO, Settings, choices
from tuneit.arranger.written import DRUMS
from tuneit.errors import UsageError
from tuneit.music.song import Song
from tuneit.performance.mixing import mix
from tuneit.performance.quantising import quantised
from tuneit.performance.retiming import on_regular_grid
from tuneit.performance.tempo import steadied, with_tempos
from tuneit.performance.tracks import build_song, kept_notes, pass_through, without_parts
from tuneit.performance.transposing import transposed

Generator = BandGenerator | RollGenerator


class Arrangement(NamedTuple):
    song: Song
    styles: tuple[str, ...] = ()  # one a movement


def arrange(analysis: Analysis, generator: Generator, settings: Settings) -> Arrangement:
    has_band = isinstance(generator, BandGenerator)
    if settings.intro and not has_band:
        raise UsageError("an intro needs a band to play it, and this model redraws piano rolls")
    analysis = prepared(analysis, settings)
    if has_band and settings.intro is None and settings.strength == 1:
        analysis = with_intro(analysis, room_for_intro(analysis), in_silence=True)
    song = analysis.song
    styles: tuple[str, ...] = ()
    kept = kept_notes(song, choices("keep", settings.keep))
    if settings.strength == 0:
        result, tracks = pass_through(analysis, kept | song.is_pitched), {}
    else:
        written = generator.write(analysis, settings)
        unwanted = [*map(str, choices("without", settings.without)), *[DRUMS] * bool(song.notes["drum"][kept].any())]
        tracks = without_parts(mix(written, settings.strength, kept[song.is_pitched]), written, unwanted)
        result, styles = build_song(tracks, written, kept), written.styles
    return Arrangement(quantised(result, analysis.grid, len(tracks)) if settings.quantise else result, styles)


def prepared(analysis: Analysis, settings: Settings) -> Analysis:
    """The input in the key, at the tempo and on the ticks that the output will have."""
    if settings.transpose:
        analysis = transposed(analysis, settings.transpose)
    if settings.quantise or (analysis.grid.free_time and not isinstance(settings.tempo, str)):
        analysis = on_regular_grid(analysis)
    if not isinstance(settings.tempo, str):
        analysis = with_tempos(analysis, np.zeros(1), np.array([settings.tempo]))
    elif settings.quantise and settings.tempo == AUTO:
        analysis = steadied(analysis)  # a score would print every change
    return with_intro(analysis, settings.intro or 0)
