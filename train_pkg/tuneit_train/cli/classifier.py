from collections.abc import Iterator
from typing import Annotated, Any

import typer

from tuneit.cli.shell import DeviceOption, ForceOption
from tuneit.cli.tables import markdown_table
from tuneit_train.cli.options import DataOption, GenresOption, MoreGenres, RunOption, all_genres

UNITS = ("phrases", "songs")


def classifier(
    data: DataOption,
    kind: Annotated[
        str,
        typer.Option(
            metavar="nb|knn|rf|mlp|cnn|ensemble", help="The paper's four, the judge of transfers, or the one for score."
        ),
    ],
    out: RunOption,
    genres: GenresOption = None,
    more_genres: MoreGenres = None,
    steps: Annotated[
        int | None, typer.Option(min=1, help="Training steps.", show_default="4000 for cnn, 1200 for ensemble")
    ] = None,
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
    rows = [[f"{split} {unit}", *own[unit].values()] for split, own in scores.items() for unit in UNITS if unit in own]
    print(markdown_table(["", *scores["test"]["phrases"]], rows))
    validation, test = (dict(_further_figures(own)) for own in scores.values())
    if test:
        print("\n" + markdown_table(["", *scores], [[name, validation[name], test[name]] for name in test]))


def _further_figures(scores: dict[str, Any]) -> Iterator[tuple[str, float]]:
    for name, value in scores.items():
        if not isinstance(value, dict):
            yield name, value
        elif name not in UNITS:
            yield from ((f"{name}: {kind}", own) for kind, own in value.items())
