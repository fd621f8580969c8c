"""Joins a page's HTML, styles, scripts and data into one file that needs no network."""

import json
from pathlib import Path
from string import Template

import numpy as np

from tuneit.music.arrays import Notes
from tuneit.music.parts import is_percussion
from tuneit.music.song import Song

HERE = Path(__file__).parent
DRUM_PROGRAM = 128


def assemble(template: Path, scripts: list[Path], data: object) -> bytes:
    """Every page gets the shared styles and the player. Users' text travels only inside the data."""
    page = Template(template.read_text("utf-8")).substitute(
        style=(HERE / "page.css").read_text("utf-8"),
        transport=(HERE / "transport.html").read_text("utf-8"),
        script="\n".join(
            path.read_text("utf-8") for path in [HERE / "synth.js", HERE / "page.js", HERE / "player.js", *scripts]
        ),
        # With no "<" in it, no name can end the script element.
        data=json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
    )
    return page.encode()


def playable(song: Song, notes: Notes, origin: float = 0.0) -> dict[str, list[float]]:
    """Time-ordered notes as the columns that the player reads, in seconds from `origin`."""
    times = {edge: np.maximum(song.seconds(notes[edge]) - origin, 0).round(3) for edge in ("start", "end", "held")}
    program = np.where(is_percussion(notes), DRUM_PROGRAM, notes["program"])
    columns = times | {"pitch": notes["pitch"], "velocity": notes["velocity"], "program": program}
    return {name: values.tolist() for name, values in columns.items()}
