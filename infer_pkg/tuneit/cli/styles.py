import json
from dataclasses import asdict
from typing import Annotated

import typer

import tuneit
from tuneit.cli.shell import JsonOption, ModelOption
from tuneit.cli.tables import markdown_table


def styles(
    genre: Annotated[str | None, typer.Argument(metavar="[GENRE]", help="Only this genre's.")] = None,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the styles that transfer --style takes, with their metres, tempos and instruments."""
    found = tuneit.list_styles(genre, model=model)
    if as_json:
        for style in found:
            print(json.dumps(asdict(style)))
        return
    rows = [
        [
            own.genre,
            own.name,
            own.metre + " swung" * own.swings,
            "{}-{}".format(*own.tempo),
            ", ".join(own.instruments.values()).lower(),
        ]
        for own in found
    ]
    print(markdown_table(["genre", "style", "metre", "tempo", "instruments"], rows))
