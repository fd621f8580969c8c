"""Harmony, form and balance of transfers, beside real music. docs/arranging.md has the measures.

Usage: python benchmarks/arrangement.py DATA LABELLED_DATA [SPLIT] [harmony|form|balance]...
The figures of the test split go to results/arrangement.json.
"""

import json
import sys
from functools import cache
from pathlib import Path

import numpy as np

from tuneit.analysis.analyse import analyse
from tuneit.analysis.markers import marked_chords
from tuneit.arranger.arranger import arrange
from tuneit.arranger.settings import Settings
from tuneit.midi.read import parse_midi
from tuneit.midi.write import midi_bytes
from tuneit.report.audio import find_synthesiser
from tuneit.runtime.model import shipped_model
from tuneit_train.data.dataset import Dataset
from tuneit_train.data.labelled import Labelled
from tuneit_train.evaluation.form import form_measures
from tuneit_train.evaluation.masking import melody_margins
from tuneit_train.evaluation.reharmonisation import chord_shares, functions_kept, roots_kept, strong_beat_clashes
from tuneit_train.json_files import write_json
from tuneit_train.styles.progressions import split_charts

RESULT = Path(__file__).parent / "results/arrangement.json"
SOURCES = ("classic", "jazz", "pop")
# Songs: real ones of a genre; from each source to jazz; from each source to each genre; of those, rendered.
REAL, TO_JAZZ, TO_EACH, RENDERED = 40, 30, 6, 2


@cache
def analysed(data, genre, split, limit):
    return [analyse(song, shipped_model()) for song in data.songs(genre, split, limit)]


def inputs(data, target, split, limit):
    return [own for genre in SOURCES if genre != target for own in analysed(data, genre, split, REAL)[:limit]]


def transferred(analysis, genre, **options):
    return arrange(analysis, shipped_model().generator(genre), Settings(**options)).song


def compared(real, ours):
    """For each measure, the real songs' middle 80%, our median song, and the share of our songs in that range."""
    rows = {}
    for name in dict.fromkeys(name for row in ours for name in row):
        theirs, own = (np.array([row[name] for row in songs if name in row]) for songs in (real, ours))
        low, high = np.percentile(theirs, [10, 90])
        inside = np.mean((own >= low) & (own <= high))
        rows[name] = rounded(real_10=low, real_90=high, median=np.median(own), inside=inside, songs=len(own))
    return rows


def rounded(**figures):
    return {name: value if isinstance(value, int) else round(float(value), 3) for name, value in figures.items()}


def harmony(data, labelled, split):
    shares, observed = [], {"clashes": [], "clashes_at_0": [], "roots_kept": [], "functions_kept": []}
    for analysis in inputs(data, "jazz", split, TO_JAZZ):
        plain, rich = (marked_chords(transferred(analysis, "jazz", reharmonise=own))[0] for own in (0, None))
        if chords := [chord for _, chord in rich if chord]:
            shares.append(chord_shares(chords))
            observed["clashes"].append(strong_beat_clashes(analysis, rich))
            observed["clashes_at_0"].append(strong_beat_clashes(analysis, plain))
            observed["roots_kept"].append(roots_kept(analysis, analysis.changes, rich))
            observed["functions_kept"].append(functions_kept(analysis, plain, rich))
    observed["real_clashes"] = [strong_beat_clashes(own, own.changes) for own in analysed(data, "jazz", split, REAL)]
    real = [chord_shares(chart) for chart in split_charts(labelled, split) if chart]
    return compared(real, shares) | rounded(**{name: np.concatenate(own).mean() for name, own in observed.items()})


def form(data, _labelled, split):
    rows = {}
    for genre in shipped_model().manifest.generators:
        outputs = (parse_midi(midi_bytes(transferred(own, genre))) for own in inputs(data, genre, split, TO_EACH))
        ours = [form_measures(analyse(song, shipped_model())) for song in outputs]
        rows[genre] = compared([form_measures(own) for own in analysed(data, genre, split, REAL)], ours)
    return rows


def balance(data, _labelled, split):
    rows, synthesiser = {}, find_synthesiser()
    for genre in shipped_model().manifest.generators:
        songs = [transferred(own, genre) for own in inputs(data, genre, split, RENDERED) if own.is_melody.sum() > 50]
        levels, notes = zip(*(melody_margins(song, *synthesiser) for song in songs), strict=True)
        masked = np.mean(np.concatenate(notes) < 0)
        rows[genre] = rounded(median_db=np.median(levels), lowest_db=min(levels), masked=masked, songs=len(songs))
    return {"soundfont": synthesiser[1].resolve().name, "genres": rows}


def main(data, labelled, split="test", *names):
    data, labelled = Dataset(Path(data)), Labelled(Path(labelled))
    figures = json.loads(RESULT.read_bytes()) if RESULT.exists() else {}
    for measure in (harmony, form, balance):
        if not names or measure.__name__ in names:
            figures[measure.__name__] = measure(data, labelled, split)
            print(json.dumps(figures[measure.__name__]), flush=True)
    if split == "test":
        write_json(RESULT, figures)


if __name__ == "__main__":
    main(*sys.argv[1:])
