from typing import Annotated

import typer

from tuneit.cli.shell import DeviceOption, ForceOption
from tuneit.cli.tables import markdown_table
from tuneit_train.cli.options import DataOption, GenresOption, MoreGenres, RunOption, all_genres


def classifier(
    data: DataOption,
    kind: Annotated[str, typer.Option(metavar="nb|knn|rf|mlp|cnn", help="The paper's four, or the CNN.")],
    out: RunOption,
    genres: GenresOption = None,
    more_genres: MoreGenres = None,
    steps: Annotated[int, typer.Option(min=1, help="The CNN's training steps.")] = 4000,
    transpose: Annotated[
        int, typer.Option(min=0, max=12, help="Shift the CNN's phrases by up to this many semitones.")
    ] = 7,
    epochs: Annotated[int, typer.Option(min=1, help="The MLP's epochs.")] = 10,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    device: DeviceOption = "auto",
    force: ForceOption = False,
) -> None:
    """Train a genre classifier, and print its accuracy in percent."""
    from tuneit_train.classifiers.train import train_classifier
    from tuneit_train.data.dataset import Dataset

    chosen = all_genres(genres, more_genres)
    scores = train_classifier(Dataset(data), kind, out, chosen, seed, steps, epochs, device, force, transpose)
    rows = [[f"{split} {unit}", *row.values()] for split, units in scores.items() for unit, row in units.items()]
    print(markdown_table(["", *scores["test"]["phrases"]], rows))
