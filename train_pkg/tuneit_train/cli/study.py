from pathlib import Path
from typing import Annotated

import typer

import tuneit
from tuneit.cli.shell import ForceOption, ModelOption, new_app
from tuneit.music.text import printable
from tuneit_train.cli.options import DataOption

app = new_app("The paper's listening study.", "tuneit-train study make --data data/mine --out study", completion=False)


@app.command(epilog="Example: tuneit-train study make --data data/mine --out study")
def make(
    data: DataOption,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the page and its answer key.")],
    model: ModelOption = None,
    clips: Annotated[int, typer.Option(min=1, help="Genre questions a direction, and real controls a genre.")] = 2,
    pairs: Annotated[int, typer.Option(min=0, help="Melody questions a direction.")] = 1,
    seed: Annotated[int | None, typer.Option(min=0, show_default="random")] = None,
    force: ForceOption = False,
) -> None:
    """Build a blind, shuffled listening page from test songs. Send listeners the page, and keep the key."""
    from tuneit_train.data.dataset import Dataset
    from tuneit_train.study.make import make_study

    page, key = make_study(tuneit.load_model(model), Dataset(data), out, clips, pairs, seed, force)
    print(printable(f"send  {page}"), printable(f"keep  {key}"), sep="\n")


@app.command(epilog="Example: tuneit-train study tally study answers/*.json")
def tally(
    study: Annotated[Path, typer.Argument(help="The study's folder, or its key.json.")],
    answers: Annotated[list[Path], typer.Argument(help="The listeners' answer files, or folders of them.")],
) -> None:
    """Turn answer files into the paper's tables 3 and 4, with 95% intervals."""
    from tuneit_train.study.tally import tally_study

    print(tally_study(study, answers))
