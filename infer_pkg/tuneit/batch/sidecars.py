"""The files that can go beside a transfer's MIDI file: its comparison page and its audio."""

from dataclasses import dataclass
from pathlib import Path

import tuneit
from tuneit.batch.files import check_output
from tuneit.batch.transferring import Transfer
from tuneit.errors import UsageError
from tuneit.report.audio import find_synthesiser
from tuneit.runtime.model import Model

PAGE, SOUND = ".html", ".wav"


@dataclass(frozen=True)
class Sidecars:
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

    def write(self, result: Transfer, model: Model, force: bool) -> list[Path]:
        """For a song that an earlier run finished, only what is missing."""
        paths = [] if result.error else [result.output.with_suffix(suffix) for suffix in self.suffixes]
        paths = [path for path in paths if not (result.skipped and path.exists())]
        for path in paths:
            if path.suffix == PAGE:
                tuneit.compare(result.input, result.output, path, model=model, force=force)
            else:
                tuneit.render_audio(result.output, path, soundfont=self.soundfont, force=force)
        return paths
