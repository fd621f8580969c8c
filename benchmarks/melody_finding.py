"""How much of a track that its sequencer named melody or vocal reaches the output when the names are hidden.

Usage: python benchmarks/melody_finding.py DATA [SPLIT]
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

import tuneit
from tuneit.analysis.chart import analyse
from tuneit.analysis.melody import names_a_melody
from tuneit.analysis.roles import MELODY
from tuneit.arranger.arranger import arrange
from tuneit.music.measures import notes_kept
from tuneit.music.piano_roll import sixteenths
from tuneit_train.data.dataset import Dataset


def main(folder, split="test"):
    data, model, rows = Dataset(Path(folder)), tuneit.load_model(), []
    for genre in data.genres:
        targets = [other for other in model.manifest.generators if other != genre]
        for song in data.songs(genre, split):
            tracks = [track for track in song.track_names if names_a_melody(song.track_name(track))]
            notes, named = sixteenths(song.pitched), np.isin(song.pitched["track"], tracks)
            if named.any():
                analysis = analyse(replace(song, track_names={}))
                output = arrange(analysis, model.generator(targets[len(rows) % len(targets)]), tuneit.Settings(genre))
                found = notes[analysis.chart.notes["role"] == MELODY]
                rows.append([notes_kept(notes[named], kept) for kept in (sixteenths(output.pitched), found)])
    in_output, as_melody = np.mean(rows, axis=0).round(3).tolist()
    print(json.dumps({"songs": len(rows), "in_the_output": in_output, "on_the_melody_track": as_melody}))


if __name__ == "__main__":
    main(*sys.argv[1:])
