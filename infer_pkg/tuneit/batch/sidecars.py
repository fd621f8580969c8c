"""The files that can go beside a transfer's MIDI file: its comparison page and its audio."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tuneit.arranger.settings import Settings, choices
from tuneit.batch.files import PathLike, atomic_path, check_output, output_path, write_atomically
from tuneit.batch.sources import Source, name_of, path_of, read_bytes, read_midi
from tuneit.batch.stamp import check_not_stale, is_stamped, make_stamp, stamped_target
from tuneit.batch.transferring import Transfer
from tuneit.errors import UsageError
from tuneit.midi.read import parse_midi
from tuneit.music.song import Song
from tuneit.report.audio import find_synthesiser, render
from tuneit.runtime.model import Model, ModelLike, as_model

PAGE, SOUND = ".html", ".wav"


class Sidecars(NamedTuple):
    suffixes: tuple[str, ...]
    soundfont: Path | None

    @staticmethod
    def wanted(report: bool, audio: bool, soundfont: Path | None) -> "Sidecars":
        """Fails at once if audio cannot be made."""
        if soundfont and not audio:
            raise UsageError("--soundfont is only used with --audio")
        return Sidecars((PAGE,) * report + (SOUND,) * audio, find_synthesiser(soundfont)[1] if audio else None)

    def check(self, source: Path, output: Path, force: bool) -> None:
        for suffix in self.suffixes:
            if output.suffix.lower() == suffix:
                raise UsageError(f"{output}: -o names the MIDI file, and the {suffix} file goes beside it")
            check_output(output.with_suffix(suffix), [source], force)

    def write(self, result: Transfer, settings: Settings, model: Model, force: bool) -> list[Path]:
        """For a song that an earlier run finished, only what that run did not make from it."""
        paths = [] if result.error else [result.output.with_suffix(suffix) for suffix in self.suffixes]
        paths = [path for path in paths if not (result.skipped and self._is_current(path, result, model))]
        for path in paths:
            check_not_stale(path, force)
            if path.suffix == PAGE:
                compare(result.input, result.output, path, melody_track=settings.melody_track, model=model, force=force)
            else:
                render_audio(result.output, path, soundfont=self.soundfont, force=force)
        return paths

    def _is_current(self, path: Path, result: Transfer, model: Model) -> bool:
        if path.suffix == PAGE:
            return is_stamped(path, _page_stamp([read_midi(result.input), read_midi(result.output)], model))
        return is_stamped(path, _audio_stamp(read_midi(result.output), find_synthesiser(self.soundfont)[1]))


def compare(
    first: Source,
    second: Source,
    output: PathLike | None = None,
    *,
    melody_track: Iterable[str | int] | str | int | None = None,
    model: ModelLike = None,
    force: bool = False,
) -> Path:
    """Write the page, by default beside `second`, and return its path."""
    from tuneit.report.comparison import comparison_page  # here, because most transfers need no page

    original, content, model = read_midi(first), read_bytes(second), as_model(model)
    songs = [original, parse_midi(content, name_of(second))]
    if not (output or path_of(second)):
        raise UsageError("a page of a song from memory needs an output")
    beside = Path(songs[1].name).with_suffix(PAGE)
    page = output_path(output, beside.name) if output else beside
    check_output(page, filter(None, map(path_of, (first, second))), force)
    html = comparison_page(songs, model, stamped_target(content), choices("melody_track", melody_track))
    write_atomically(page, html + b"<!-- %s -->\n" % _page_stamp(songs, model))
    return page


def render_audio(midi: Source, output: PathLike, *, soundfont: PathLike | None = None, force: bool = False) -> None:
    """Write a 16-bit stereo WAV, as loud as it can be without clipping."""
    program, font = find_synthesiser(soundfont)
    song = read_midi(midi)
    sound = output_path(output, Path(song.name).stem + SOUND)
    check_output(sound, filter(None, (path_of(midi), font)), force)
    with atomic_path(sound) as partial, partial.open("wb") as file:
        render(song, program, font, file, _audio_stamp(song, font))


def _page_stamp(songs: list[Song], model: Model) -> bytes:
    return make_stamp(songs, model.identity)


def _audio_stamp(song: Song, font: Path) -> bytes:
    return make_stamp([song], font.name, font.stat().st_size)
