"""Options that several training commands share."""

from pathlib import Path
from typing import Annotated

import typer

DataOption = Annotated[Path, typer.Option("--data", metavar="DATA", help="A folder made by prepare.")]
RunOption = Annotated[Path, typer.Option("--out", metavar="RUN", help="The run folder to write.")]
# An option cannot take a varying number of values, so "--genres A B" is the option and then an argument.
GenresOption = Annotated[
    list[str] | None, typer.Option("--genres", metavar="A B...", help="Two or more genres.", show_default="all")
]
MoreGenres = Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")]
JudgesOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The model folder whose classifiers judge.", show_default="MODEL_DIR")
]


def all_genres(genres: list[str] | None, more: list[str] | None) -> list[str] | None:
    return [*(genres or []), *(more or [])] or None
