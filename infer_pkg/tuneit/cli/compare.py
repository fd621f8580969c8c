from pathlib import Path
from typing import Annotated

import typer

import tuneit
from tuneit.cli.shell import DeviceOption, ForceOption, MelodyOption, ModelOption, source_of
from tuneit.music.text import printable


def compare(
    first: Annotated[Path, typer.Argument(metavar="A.mid", help="The original.")],
    second: Annotated[Path, typer.Argument(metavar="B.mid", help="The rewritten song.")],
    output: Annotated[str | None, typer.Option("--output", "-o", metavar="PAGE.html", show_default="B.html")] = None,
    melody_track: MelodyOption = None,
    model: ModelOption = None,
    device: DeviceOption = "auto",
    force: ForceOption = False,
) -> None:
    """Write a page that shows and plays two songs side by side. It works offline."""
    songs, loaded = (source_of(first), source_of(second)), tuneit.load_model(model, device)
    print(printable(tuneit.compare(*songs, output, melody_track=melody_track, model=loaded, force=force)))
