"""The files that can go beside a transfer's MIDI file: its comparison page and its audio."""

from pathlib import Path
from typing import NamedTuple

from tuneit.arranger.settings import Settings
from tuneit.batch.comparing import PAGE, compare, page_stamp
from tuneit.batch.files import check_output
from tuneit.batch.rendering import SOUND, audio_stamp, render_audio
from tuneit.batch.sources import read_midi
from tuneit.batch.stamp import check_not_stale, is_stamped
from tuneit.batch.transferring import Transfer
from tuneit.errors import UsageError
from tuneit.report.audio import find_synthesiser
from tuneit.runtime.model import Model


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
            return is_stamped(path, page_stamp([read_midi(result.input), read_midi(result.output)], model))
        return is_stamped(path, audio_stamp(read_midi(result.output), find_synthesiser(self.soundfont)[1]))
