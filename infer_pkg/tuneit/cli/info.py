import json
from pathlib import Path
from typing import Annotated

import typer

import tuneit
from tuneit.cli.shell import JsonOption, ModelOption, source_of
from tuneit.cli.tables import markdown_table
from tuneit.music.text import printable


def info(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="A MIDI file, or - for stdin.")] = None,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the models, genres and usable devices; or, for a file, its parts, metre, key and detected melody."""
    from tuneit.batch.sources import read_midi
    from tuneit.cli.overview import model_overview, song_overview

    loaded = tuneit.load_model(model)
    facts = song_overview(read_midi(source_of(file)), loaded) if file else model_overview(loaded)
    if as_json:
        print(json.dumps(facts))
        return
    facts.pop("tracks", None)
    parts = facts.pop("parts", [])
    for name, value in facts.items():
        if value not in (None, []):
            print(printable(f"{name.replace('_', ' '):16} {_text(value)}"))
    if parts:
        header = [name.replace("_", " ") for name in parts[0]]
        print("\n" + markdown_table(header, [list(map(_text, part.values())) for part in parts]))


def _text(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
