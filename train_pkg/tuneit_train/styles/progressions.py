"""Counts the table that reharmonisation reads, from the jazz charts of the training split.

Usage: python -m tuneit_train.styles.progressions LABELLED_DATA infer_pkg/tuneit/arranger/progressions.json
"""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from tuneit.arranger.progressions import context, on_root
from tuneit.batch.files import write_atomically
from tuneit.music.chord_symbols import symbol
from tuneit.music.chords import HEARD_QUALITIES, Chord
from tuneit.music.keys import Key
from tuneit_train.analysis.labels import chart_changes
from tuneit_train.data.labelled import CHARTS, Labelled

FEWEST_CHARTS, MOST_CHOICES = 6, 10
Table = dict[str, dict[str, int]]


def count_progressions(charts: Iterable[list[Chord]]) -> dict[str, Table]:
    """Each progression counts once for each chart that has it."""
    qualities: Counter[tuple[str, str]] = Counter()
    approaches: Counter[tuple[str, str]] = Counter()
    for chart in charts:
        chords = [next(same) for _, same in groupby(chart, key=lambda chord: chord.row)]
        qualities.update(_runs(chords, 2, slice(0, 1)))
        bare = [chord._replace(tensions=()) for chord in chords]
        approaches.update(_runs(bare, 3, slice(1, 2)) | _runs(bare, 4, slice(1, 3)))
    return {"qualities": _commonest(qualities), "approaches": _commonest(approaches)}


def _runs(chords: list[Chord], length: int, chosen: slice) -> set[tuple[str, str]]:
    """For each run of that length, the context of its ends and the `chosen` chords' symbols."""
    runs = (chords[first : first + length] for first in range(len(chords) - length + 1))
    return {
        (context(run[0], run[-1]), " ".join(symbol(on_root(own, -run[0].root), Key(0, False)) for own in run[chosen]))
        for run in runs
        if all(chord.quality < HEARD_QUALITIES for chord in run[chosen])
    }


def _commonest(counts: Counter[tuple[str, str]]) -> Table:
    table: Table = defaultdict(dict)
    for (key, choice), count in sorted(counts.items(), key=lambda item: (-item[1], item[0])):
        if count >= FEWEST_CHARTS and len(table[key]) < MOST_CHOICES:
            table[key][choice] = count
    return dict(sorted(table.items()))


def split_charts(data: Labelled, split: str) -> list[list[Chord]]:
    return [[chord for _, chord in chart_changes(data, piece)[0] if chord] for piece in data.pieces(CHARTS, split)]


def main(data: str, output: str) -> None:
    tables = count_progressions(split_charts(Labelled(Path(data)), "train"))
    write_atomically(Path(output), json.dumps(tables).replace("}, ", "},\n").encode() + b"\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
