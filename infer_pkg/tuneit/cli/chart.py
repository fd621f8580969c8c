import json
from pathlib import Path
from typing import Annotated

import typer

import tuneit
from tuneit.batch.files import all_midi_files
from tuneit.cli.shell import (
    FAILED,
    ForceOption,
    JobsOption,
    JsonOption,
    MelodyOption,
    ModelOption,
    OutputOption,
    checked_output,
    complain,
    notice,
    opened,
    source_of,
)
from tuneit.errors import MidiError, TuneitError


def chart(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="MIDI files, folders of them, or - for stdin.")
    ],
    output: OutputOption = None,
    melody_track: MelodyOption = None,
    as_json: JsonOption = False,
    jobs: JobsOption = None,
    model: ModelOption = None,
    force: ForceOption = False,
) -> None:
    """Print each song as a lead sheet: key, metre, sections and chords. transfer --chart takes it back, edited."""
    from tuneit.batch.charting import chart_many

    loaded, file = tuneit.load_model(model), checked_output(output, paths, force)
    as_json = as_json or (file is not None and file.suffix.lower() in (".json", ".jsonl"))
    results = chart_many([source_of(path) for path in all_midi_files(paths)], loaded, melody_track, jobs)
    outcomes: list[bool] = []
    with opened(file) as stream:
        for name, result in results:
            if isinstance(result, MidiError):
                complain(result)
                stream.write(
                    json.dumps({"path": name, "error": str(result).removeprefix(f"{name}: ")}) + "\n" if as_json else ""
                )
            else:
                for message in result.notices:
                    notice(f"{name}: {message}")
                stream.write(json.dumps(result.to_dict()) + "\n" if as_json else "\n" * any(outcomes) + result.text)
            outcomes.append(not isinstance(result, MidiError))
        if not outcomes:
            raise TuneitError(f"{paths[0]}: no MIDI files found")
        # With nothing charted, a file in the making is dropped.
        if not any(outcomes):
            raise typer.Exit(FAILED)
    if not all(outcomes):
        raise typer.Exit(FAILED)
