"""One song in, its arrangement out."""

from tuneit.analysis.analyse import Analysis
from tuneit.arranger.form import find_form
from tuneit.arranger.generators import Generator, Parts
from tuneit.arranger.settings import Settings, choices
from tuneit.music.song import Song
from tuneit.performance.feel import find_timing
from tuneit.performance.mixing import mix
from tuneit.performance.tracks import build_song, kept_notes, pass_through


def arrange(analysis: Analysis, generator: Generator, settings: Settings, rewrite: bool = True) -> Song:
    """Without `rewrite` the input's own parts get the genre's feel and instruments, which shows what those alone do."""
    song, strength = analysis.song, settings.strength
    kept = kept_notes(song, choices("keep", settings.keep))
    if strength == 0:
        return pass_through(analysis, kept | song.is_pitched)
    form, timing = find_form(analysis.chart), find_timing(analysis, generator.feel, strength)
    written = generator.write(form, timing, settings.source, settings.seed) if rewrite else Parts({})
    parts = mix(form, timing, written, strength, kept[song.is_pitched])
    return build_song(parts, written.pedal, generator.feel, form, timing, kept)
