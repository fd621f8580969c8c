from pathlib import Path
from typing import Annotated

import typer

from tuneit.cli.shell import ForceOption
from tuneit.music.text import printable


def export(
    runs: Annotated[
        list[Path], typer.Argument(metavar="RUN...", help="Run folders, and any model folder to add them to.")
    ],
    out: Annotated[Path, typer.Option(metavar="MODEL_DIR", help="The model folder to write.")],
    force: ForceOption = False,
) -> None:
    """Write a model folder for tuneit --model. Each ONNX file is checked against its source on real phrases."""
    from tuneit_train.export import model_folder

    for name in model_folder.export(runs, out, force).checksums:
        print(printable(f"{out / name}  {(out / name).stat().st_size / 1e6:.2f} MB"))
