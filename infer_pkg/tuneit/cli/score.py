import sys
from contextlib import ExitStack
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

import tuneit
from tuneit.batch.files import all_midi_files, atomic_path, check_output
from tuneit.cli.shell import FAILED, DeviceOption, ForceOption, JobsOption, ModelOption, complain, notice
from tuneit.errors import TuneitError


class Format(StrEnum):
    table = "table"
    csv = "csv"
    jsonl = "jsonl"


def score(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="MIDI files, or folders of them.")],
    classifier: Annotated[
        str | None, typer.Option(metavar="NAME", help="One that tuneit info lists.", show_default="the model's first")
    ] = None,
    kind: Annotated[
        Format | None, typer.Option("--format", case_sensitive=False, show_default="from -o's suffix, or table")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write here, not to stdout.")
    ] = None,
    phrases: Annotated[bool, typer.Option("--phrases", help="One row for every 16 quarter notes.")] = False,
    jobs: JobsOption = None,
    model: ModelOption = None,
    device: DeviceOption = "auto",
    force: ForceOption = False,
) -> None:
    """Give the genre of each file, with a probability for every genre."""
    from tuneit.cli.score_rows import row_writer, rows_of

    loaded = tuneit.load_model(model, device)
    genres = loaded.classifier_entry(classifier).genres
    if output:
        check_output(output, all_midi_files(paths), force)
        kind = kind or Format.__members__.get(output.suffix.lower().removeprefix("."))
    results = tuneit.score_many(paths, model=loaded, classifier=classifier, jobs=jobs)
    first, failed = next(results, None), False
    if first is None:
        raise TuneitError(f"{paths[0]}: no MIDI files found")
    with ExitStack() as stack:
        stream = sys.stdout
        if output:
            stream = stack.enter_context(
                stack.enter_context(atomic_path(output)).open("w", encoding="utf-8", newline="")
            )
        write = row_writer(kind or Format.table, stream, genres, phrases)
        for result in chain([first], results):
            for row in rows_of(result, genres, phrases):
                write(row)
            for repair in result.repairs:
                notice(f"{result.path}: {repair}")
            if result.error:
                complain(f"{result.path}: {result.error}")
                failed = True
    if failed:
        raise typer.Exit(FAILED)
