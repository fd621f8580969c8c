"""Pictures of rolls and sweeps."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from tuneit.batch.files import atomic_path
from tuneit.music.arrays import OnnxValue


def roll_grid(columns: dict[str, OnnxValue]) -> Figure:
    """A titled column for each stack of (phrases, steps, pitches) rolls."""
    rows = len(next(iter(columns.values())))
    figure = Figure((2.2 * len(columns), 2 * rows), layout="constrained")
    grid = figure.subplots(rows, len(columns), squeeze=False)
    for axes, (title, rolls) in zip(grid.T, columns.items(), strict=True):
        axes[0].set_title(title, fontsize=10)
        for axis, roll in zip(axes, rolls, strict=True):
            axis.imshow(roll.T, "Greys", origin="lower", aspect="auto", interpolation="nearest", vmin=0)
            axis.set(xticks=[], yticks=[])
    return figure


def sweep_plot(curves: dict[str, list[float]], setting: str) -> Figure:
    figure = Figure((5, 3), layout="constrained")
    axis = figure.subplots()
    for split, accuracy in curves.items():
        axis.plot(np.arange(1, len(accuracy) + 1), 100 * np.array(accuracy), label=split)
    axis.set(xlabel=setting, ylabel="accuracy, %")
    axis.grid(alpha=0.3)
    axis.legend()
    return figure


def save_figure(figure: Figure, path: Path) -> None:
    with atomic_path(path) as partial:
        figure.savefig(partial, format="png", dpi=100)
