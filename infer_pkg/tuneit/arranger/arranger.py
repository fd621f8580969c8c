"""One song in, its arrangement out."""

from typing import NamedTuple

from tuneit.analysis.analyse import Analysis
from tuneit.arranger.band import BandGenerator
from tuneit.arranger.redrawing import RollGenerator
from tuneit.arranger.settings import Settings, choices
from tuneit.arranger.written import DRUMS
from tuneit.music.song import Song
from tuneit.performance.mixing import mix
from tuneit.performance.tracks import build_song, kept_notes, pass_through, without_parts

Generator = BandGenerator | RollGenerator


class Arrangement(NamedTuple):
    song: Song
    styles: tuple[str, ...] = ()  # one a movement


def arrange(analysis: Analysis, generator: Generator, settings: Settings) -> Arrangement:
    song = analysis.song
    kept = kept_notes(song, choices("keep", settings.keep))
    if settings.strength == 0:
        return Arrangement(pass_through(analysis, kept | song.is_pitched))
    written = generator.write(analysis, settings)
    unwanted = [*map(str, choices("without", settings.without)), *[DRUMS] * bool(song.notes["drum"][kept].any())]
    tracks = without_parts(mix(written, settings.strength, kept[song.is_pitched]), written, unwanted)
    return Arrangement(build_song(tracks, written, kept), written.styles)
