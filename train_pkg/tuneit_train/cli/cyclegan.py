from pathlib import Path
from typing import Annotated

import typer

from tuneit.cli.shell import DeviceOption
from tuneit.music.text import printable
from tuneit_train.cli.options import DataOption, GenresOption, MoreGenres, RunOption, all_genres
from tuneit_train.gan.recipe import GENERATORS, VARIANTS, make_recipe


def cyclegan(
    data: DataOption,
    out: RunOption,
    genres: GenresOption = None,
    more_genres: MoreGenres = None,
    variant: Annotated[str | None, typer.Option(metavar="|".join(VARIANTS), show_default=VARIANTS[0])] = None,
    generator: Annotated[str | None, typer.Option(metavar="|".join(GENERATORS), show_default=GENERATORS[0])] = None,
    steps: Annotated[int | None, typer.Option(show_default="the generator's")] = None,
    batch_size: Annotated[
        int | None, typer.Option(help="Phrases of each genre.", show_default="the generator's")
    ] = None,
    seed: Annotated[int | None, typer.Option(show_default="0")] = None,
    critic: Annotated[
        str | None,
        typer.Option(metavar="RUN", help="A CNN for the classification loss. It must not judge the result."),
    ] = None,
    recipe: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Settings in TOML; options override them.")
    ] = None,
    assignments: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Any setting of a recipe. Repeatable.")
    ] = None,
    device: DeviceOption = "auto",
) -> None:
    """Train generators between genres. Repeating the command resumes a run that was stopped."""
    options = {"variant": variant, "generator": generator, "steps": steps, "batch_size": batch_size, "seed": seed}
    settings = make_recipe(recipe, assignments, genres=all_genres(genres, more_genres), critic=critic, **options)

    from tuneit_train.data.dataset import Dataset
    from tuneit_train.gan.run import train_cyclegan

    if run := train_cyclegan(Dataset(data), settings, out, device):
        print(
            printable(
                f"{out}: {settings.steps} steps in {run['minutes']} minutes; the best was step {run['best_step']}"
            )
        )
