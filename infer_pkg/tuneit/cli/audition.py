from pathlib import Path
from typing import Annotated

import typer

import tuneit
from tuneit.cli.shell import ChartOption, ForceOption, MelodyOption, ModelOption, source_of
from tuneit.music.text import printable


def audition(
    song: Annotated[Path, typer.Argument(metavar="INPUT", help="A MIDI file, or - for stdin.")],
    to: Annotated[
        list[str] | None,
        typer.Option(
            "--to", metavar="GENRE", help="Every style of this genre. Repeatable.", show_default="one of each genre"
        ),
    ] = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="PAGE.html", show_default="INPUT.audition.html")
    ] = None,
    bars: Annotated[str | None, typer.Option(metavar="9-16", help="The passage.", show_default="the chorus")] = None,
    melody_track: MelodyOption = None,
    chart: ChartOption = None,
    model: ModelOption = None,
    force: ForceOption = False,
) -> None:
    """Write a page that plays one passage in many styles, each with the command that makes it. It works offline."""
    page = tuneit.audition(
        source_of(song), to, output, bars=bars, melody_track=melody_track, chart=chart, model=model, force=force
    )
    print(printable(page))
