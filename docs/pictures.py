"""Draws the README's picture and, given Brunner's data and the four variants' model folders, the paper's figure 7.

Usage: python docs/pictures.py [DATA MODEL_DIR...]
"""

import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import tuneit
from tuneit.batch.sources import read_midi
from tuneit.music.general_midi import KICKS, SNARES
from tuneit_train.data.dataset import Dataset
from tuneit_train.evaluation.pictures import before_and_after
from tuneit_train.plots import save_figure

DOCS = Path(__file__).parent
COLOURS = {"Melody": "#c9391b", "Accompaniment": "#4874ad", "Bass": "#2e7d4f", "Drums": "#777777"}
DRUM_ROWS = {KICKS: 17, SNARES: 20}  # the rest of the kit is drawn above them
BARS = 8


def ode_to_joy():
    path = DOCS.parent / "examples/ode-to-joy.mid"
    versions = {"examples/ode-to-joy.mid": read_midi(path)}
    versions |= {f"--to {genre}": read_midi(tuneit.rewrite(path, genre).to_bytes()) for genre in ("jazz", "country")}
    figure = Figure((10, 6), layout="constrained")
    for axis, (title, music) in zip(figure.subplots(len(versions), sharex=True), versions.items(), strict=True):
        notes, by_number = music.notes, list(COLOURS.values())
        colours = [
            COLOURS.get(music.track_name(track), by_number[1] if "--" in title else by_number[track - 1])
            for track in notes["track"]
        ]
        kit = np.select([np.isin(notes["pitch"], own) for own in DRUM_ROWS], list(DRUM_ROWS.values()), 23)
        heights, ends = (
            np.where(notes["drum"], kit, notes["pitch"]),
            np.where(notes["drum"], notes["start"] + 0.2, notes["end"]),
        )
        axis.hlines(heights, 1 + notes["start"] / 4, 1 + ends / 4 - 0.012, colours, linewidth=2.2)
        axis.set(xlim=(1, BARS + 1), ylim=(14, 85), yticks=[36, 48, 60, 72], yticklabels=["C2", "C3", "C4", "C5"])
        axis.set_title(title, loc="left", fontsize=10, family="monospace")
        axis.grid(axis="x", alpha=0.3)
    axis.set_xlabel("bar")
    return figure


if __name__ == "__main__":
    save_figure(ode_to_joy(), DOCS / "images/ode-to-joy.png")
    if len(sys.argv) > 2:
        models = {Path(folder).name: tuneit.load_model(folder) for folder in sys.argv[2:]}
        save_figure(
            before_and_after(models, Dataset(Path(sys.argv[1])), "jazz", "classic"), DOCS / "images/variants.png"
        )
