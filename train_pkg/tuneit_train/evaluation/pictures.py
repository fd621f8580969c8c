"""The paper's figure 7: the same phrases through several models."""

import numpy as np
from matplotlib.figure import Figure

from tuneit.analysis.analyse import analyse
from tuneit.arranger.arranger import arrange
from tuneit.arranger.settings import Settings
from tuneit.music.arrays import Floats
from tuneit.music.piano_roll import PHRASE_STEPS, phrases, piano_roll, sixteenths
from tuneit.music.song import Song
from tuneit.runtime.model import Model
from tuneit_train.data.dataset import Dataset
from tuneit_train.plots import roll_grid

PICTURED = 4


def before_and_after(models: dict[str, Model], data: Dataset, source: str, target: str, split: str = "test") -> Figure:
    songs = list(data.songs(source, split, PICTURED))
    middles = [int(song.pitched["start"][len(song.pitched) // 2] // 16) for song in songs]

    def middle_phrases(music: list[Song]) -> Floats:
        rolls = (
            piano_roll(sixteenths(song.pitched), (n + 1) * PHRASE_STEPS) for song, n in zip(music, middles, strict=True)
        )
        return np.stack([phrases(roll)[-1].mean(axis=0) for roll in rolls])

    columns = {source: middle_phrases(songs)}
    for title, model in models.items():
        columns[title] = middle_phrases(
            [arrange(analyse(song, model), model.generator(target), Settings()).song for song in songs]
        )
    return roll_grid(columns)
