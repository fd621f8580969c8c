"""Draws the README's picture and, given Brunner's data and the four variants' model folders, the paper's figure 7.

Usage: python docs/pictures.py [DATA MODEL_DIR...]
"""

import sys
from pathlib import Path

from matplotlib.figure import Figure

import tuneit
from tuneit.analysis.analyse import analyse
from tuneit.arranger.arranger import arrange
from tuneit.batch.sources import read_midi
from tuneit_train.data.dataset import Dataset
from tuneit_train.evaluation.pictures import before_and_after
from tuneit_train.plots import save_figure

DOCS = Path(__file__).parent
COLOURS = {1: "#c9391b", 2: "#4874ad", 3: "#2e7d4f"}  # by track: melody, chords, bass
BARS = 8


def ode_to_joy():
    song, model = read_midi(DOCS.parent / "examples/ode-to-joy.mid"), tuneit.load_model()
    versions = {"examples/ode-to-joy.mid": song}
    for genre in ("jazz", "pop"):
        versions[f"--to {genre} --from classic"] = arrange(
            analyse(song, model), model.generator(genre), tuneit.Settings("classic")
        )
    figure = Figure((10, 5.4), layout="constrained")
    for axis, (title, music) in zip(figure.subplots(len(versions), sharex=True), versions.items(), strict=True):
        notes = music.notes
        colours = [COLOURS[track] for track in notes["track"]]
        axis.hlines(notes["pitch"], 1 + notes["start"] / 4, 1 + notes["end"] / 4 - 0.012, colours, linewidth=2.2)
        axis.set(xlim=(1, BARS + 1), ylim=(26, 85), yticks=[36, 48, 60, 72], yticklabels=["C2", "C3", "C4", "C5"])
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
