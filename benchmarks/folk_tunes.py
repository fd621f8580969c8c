"""The band's idiom on Nottingham's folk tunes, over the chords that their transcribers wrote.

Usage: python benchmarks/folk_tunes.py MODEL_DIR LABELLED_DATA [SPLIT]
"""

import sys
from dataclasses import replace
from pathlib import Path

import tuneit
from tuneit.analysis.analyse import analyse
from tuneit.analysis.pulse import on_grid
from tuneit.cli.tables import markdown_table
from tuneit.music.chords import Change
from tuneit_train.analysis.labels import labelled_chords
from tuneit_train.data.labelled import Labelled
from tuneit_train.evaluation.evaluate import idiom_means
from tuneit_train.evaluation.observe import transfer_idiom
from tuneit_train.evaluation.systems import SYSTEMS

GENRES = ("classic", "jazz", "pop")


def with_known_chords(data, piece, model):
    tune = labelled_chords(data, piece)
    analysis = analyse(tune.song, model)
    changes = [Change(time, chord) for time, chord in tune.changes if time < analysis.grid.times[-2]]
    return on_grid(replace(analysis, changes=changes), analysis.grid)


def main(model, data, split="test"):
    model, data = tuneit.load_model(model, threads=1), Labelled(Path(data))
    tunes = [with_known_chords(data, piece, model) for piece in data.pieces("nottingham", split)]
    columns = {}
    for genre in GENRES:
        outputs = (SYSTEMS["model"](tune, model.generator(genre), tuneit.Settings(reharmonise=0)) for tune in tunes)
        columns[genre] = idiom_means([transfer_idiom(*pair, model) for pair in zip(tunes, outputs, strict=True)])
    names = dict.fromkeys(name for column in columns.values() for name in column)
    rows = [[name, *(f"{own[name][0]:.2f}" if own.get(name) else "" for own in columns.values())] for name in names]
    print(markdown_table([f"{len(tunes)} tunes", *columns], rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
