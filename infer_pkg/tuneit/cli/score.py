from dataclasses import replace
from enum import StrEnum
from itertools import chain, groupby
from pathlib import Path
from typing import Annotated

import typer

import tuneit
from tuneit.cli.shell import (
    FAILED,
    STREAM,
    DeviceOption,
    ForceOption,
    JobsOption,
    ModelOption,
    OutputOption,
    checked_output,
    complain,
    notice,
    opened,
    source_of,
)
from tuneit.errors import MidiError, TuneitError


class Format(StrEnum):
    table = "table"
    csv = "csv"
    jsonl = "jsonl"


def score(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="MIDI files, folders of them, or - for stdin.")
    ],
    genres: Annotated[
        str | None,
        typer.Option(metavar="A,B,...", help="Choose among only these.", show_default="every genre, and other"),
    ] = None,
    classifier: Annotated[
        str | None, typer.Option(metavar="NAME", help="One that tuneit info lists.", show_default="the model's first")
    ] = None,
    kind: Annotated[
        Format | None, typer.Option("--format", case_sensitive=False, show_default="from -o's suffix, or table")
    ] = None,
    output: OutputOption = None,
    phrases: Annotated[bool, typer.Option("--phrases", help="One row for every 16 quarter notes.")] = False,
    jobs: JobsOption = None,
    model: ModelOption = None,
    device: DeviceOption = "auto",
    force: ForceOption = False,
) -> None:
    """Give the genre of each file with a probability for every genre, and its duration, tempo, metre and key."""
    from tuneit.cli.score_rows import row_writer, rows_of
    from tuneit.genre.scores import make_scorer

    loaded = tuneit.load_model(model, device)
    chosen = make_scorer(loaded, classifier, genres).genres
    if file := checked_output(output, paths, force):
        kind = kind or Format.__members__.get(file.suffix.lower().removeprefix("."))
    results = chain.from_iterable(
        [_score_stdin(loaded, classifier, chosen)]
        if is_stream
        else tuneit.score_many(group, model=loaded, classifier=classifier, genres=chosen, jobs=jobs)
        for is_stream, group in groupby(paths, lambda path: str(path) == STREAM)
    )
    first, failed = next(results, None), False
    if first is None:
        raise TuneitError(f"{paths[0]}: no MIDI files found")
    with opened(file) as stream:
        write = row_writer(kind or Format.table, stream, chosen, phrases)
        for result in chain([first], results):
            for row in rows_of(result, chosen, phrases):
                write(row)
            for repair in result.repairs:
                notice(f"{result.path}: {repair}")
            if result.error:
                complain(f"{result.path}: {result.error}")
                failed = True
    if failed:
        raise typer.Exit(FAILED)


def _score_stdin(model: "tuneit.Model", classifier: str | None, genres: list[str]) -> "tuneit.Score":
    path = Path(STREAM)
    try:
        return replace(tuneit.score(source_of(path), model=model, classifier=classifier, genres=genres), path=path)
    except MidiError as error:
        return tuneit.Score(path, error=str(error).partition(": ")[2])
