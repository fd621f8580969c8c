"""Writes a song's audio."""

from pathlib import Path

from tuneit.batch.files import PathLike, atomic_path, check_output, output_path
from tuneit.batch.sources import Source, path_of, read_midi
from tuneit.batch.stamp import make_stamp
from tuneit.music.song import Song
from tuneit.report.audio import find_synthesiser, render

SOUND = ".wav"


def render_audio(midi: Source, output: PathLike, *, soundfont: PathLike | None = None, force: bool = False) -> None:
    """Write a 16-bit stereo WAV, as loud as it can be without clipping."""
    program, font = find_synthesiser(soundfont)
    song = read_midi(midi)
    sound = output_path(output, Path(song.name).stem + SOUND)
    check_output(sound, filter(None, (path_of(midi), font)), force)
    with atomic_path(sound) as partial, partial.open("wb") as file:
        render(song, program, font, file, audio_stamp(song, font))


def audio_stamp(song: Song, font: Path) -> bytes:
    return make_stamp([song], font.name, font.stat().st_size)
