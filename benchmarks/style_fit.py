"""Style fit and content of `--like`, by the measures of Groove2Groove (Cifka et al., 2020). docs/measures.md has them.

Usage: python benchmarks/style_fit.py DATA GROOVE2GROOVE_DEMO [SPLIT]
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

import tuneit
from tuneit.analysis.analyse import analyse
from tuneit.batch.sources import read_midi
from tuneit.midi.write import midi_bytes
from tuneit.music.general_midi import BASSES
from tuneit.music.grid import written_grid
from tuneit.music.measures import harmony_kept
from tuneit.music.piano_roll import sixteenths
from tuneit.runtime.model import shipped_model
from tuneit_train.data.dataset import Dataset

UNITS, PAIRS, WIDEST = 6, 30, 20  # in a beat; of songs; in semitones


def histograms(song):
    notes = song.notes[~song.notes["muted"] & ~song.notes["unpitched"]]
    drums, pitched = notes[notes["drum"]], notes[~notes["drum"]]
    is_bass = np.isin(pitched["program"], BASSES) | np.isin(pitched["track"], named(song, "Bass"))
    found = [np.bincount(place(drums, song) * 128 + drums["pitch"], None, 4 * UNITS * 128)]
    for own in (pitched[is_bass], pitched[~is_bass]):
        start, pitch = np.rint(own["start"] * UNITS).astype(int), own["pitch"].astype(int)
        pairs = np.zeros((4 * UNITS, 2 * WIDEST + 1))
        for first, time in enumerate(start):
            near = np.arange(*np.searchsorted(start, [time, time + 4 * UNITS]))
            near = near[(near != first) & (np.abs(pitch[near] - pitch[first]) <= WIDEST)]
            np.add.at(pairs, (start[near] - time, pitch[near] - pitch[first] + WIDEST), 1)
        length = np.minimum(np.rint((own["end"] - own["start"]) * UNITS).astype(int), 2 * UNITS)
        found += [
            pairs.ravel(),
            np.bincount(place(own, song) * (2 * UNITS + 1) + length, None, 4 * UNITS * (2 * UNITS + 1)),
        ]
    return found


def place(notes, song):
    """In the bars that the file's signatures give."""
    lines = written_grid(song).bar_lines
    bar = np.maximum(np.searchsorted(lines, notes["start"] + 0.5 / UNITS) - 1, 0)
    return np.rint((notes["start"] - lines[bar]) * UNITS).astype(int) % (4 * UNITS)


def named(song, name):
    return [track for track in song.track_names if song.track_name(track) == name]


def style_fit(output, example):
    """The mean over the histograms that the example has."""
    pairs = [pair for pair in zip(histograms(output), histograms(example), strict=True) if pair[1].any()]
    return np.mean([ours @ theirs / max(np.linalg.norm(ours) * np.linalg.norm(theirs), 1) for ours, theirs in pairs])


def measured(content, example, output=None):
    """(style fit, content), of our own output unless another is given. The example counts whole."""
    if output is None:
        output = read_midi(tuneit.rewrite(midi_bytes(content), like=midi_bytes(example)).to_bytes())
        output = replace(output, notes=output.notes[~np.isin(output.notes["track"], named(output, "Melody"))])
    return style_fit(output, example), harmony_kept(sixteenths(content.pitched), sixteenths(output.pitched))


def band_songs(data, split):
    """In 4/4 by their own bars, with drums and a bass."""
    entries = [entry for genre in data.genres for entry in data.entries(genre, split, 20)]
    for row in np.random.default_rng(0).permutation(len(entries)):
        song = data.song(entries[row])
        if song.notes["drum"].any() and np.isin(song.pitched["program"], BASSES).any():
            analysis = analyse(song, shipped_model())
            if (
                not analysis.bars.signatures
                and (analysis.grid.bar_beats == 4).all()
                and not analysis.grid.compound.any()
            ):
                yield song


def report(name, rows):
    fit, content = np.mean(rows, axis=0)
    print(f"{name}: style fit {fit:.3f}, content {content:.3f}; fits {np.round(rows, 2)[:, 0].tolist()}")


def main(data, demo, split="test"):
    songs = band_songs(Dataset(Path(data)), split)
    report(f"{PAIRS} random pairs", [measured(next(songs), next(songs)) for _ in range(PAIRS)])
    folders = sorted(Path(demo).iterdir())
    triples = [[read_midi(folder / f"{name}.mid") for name in ("content", "style", "output")] for folder in folders]
    report("the demo, ours", [measured(*triple[:2]) for triple in triples])
    report("the demo, Groove2Groove's", [measured(*triple) for triple in triples])


if __name__ == "__main__":
    main(*sys.argv[1:])
