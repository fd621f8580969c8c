from pathlib import Path
from typing import Annotated

import typer

from tuneit.cli.shell import DeviceOption, ForceOption
from tuneit.music.text import printable
from tuneit_train.cli.options import RunOption


def analysis(
    data: Annotated[Path, typer.Option("--data", metavar="DATA", help="A folder made by prepare --labelled.")],
    network: Annotated[str, typer.Option(metavar="keyboard-melody|band-melody|bars|beats|chords")],
    out: RunOption,
    steps: Annotated[int | None, typer.Option(min=1, show_default="the network's")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    device: DeviceOption = "auto",
    force: ForceOption = False,
) -> None:
    """Train one of the networks that read a song."""
    from tuneit_train.analysis.train import train_analysis
    from tuneit_train.data.labelled import Labelled

    scores = train_analysis(Labelled(data), network, out, steps, seed, device, force)
    print(printable(f"{out}: validation loss {scores['validation_loss']}"))
