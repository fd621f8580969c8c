"""The baseline: pretty_midi, the paper's ResNet-9 in eager torch at batch 16, and scikit-learn's MLP.

Weights do not affect speed, so they are random. A random generator would draw a wall of notes that no trained one does,
so the transfer writes the input's own roll back.

Usage: python benchmarks/papers_way.py transfer OUT_FOLDER FILE... | score FILE...
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import pretty_midi


def phrases_of(path):
    song = pretty_midi.PrettyMIDI(str(path))
    beats = song.get_beats()
    times = np.interp(np.arange(4 * len(beats)) / 4, np.arange(len(beats)), beats)
    roll = np.zeros((-(-len(times) // 64) * 64, 84), np.float32)
    for note in (note for part in song.instruments if not part.is_drum for note in part.notes):
        if 24 <= note.pitch < 108:
            start, end = np.searchsorted(times, (note.start, note.end))
            roll[start : max(end, start + 1), note.pitch - 24] = 1
    return roll.reshape(-1, 64, 84)


def write(roll, path):
    edges = np.diff(roll.T, prepend=0, append=0)
    (rows, starts), ends = np.nonzero(edges > 0), np.nonzero(edges < 0)[1]
    song, piano = pretty_midi.PrettyMIDI(), pretty_midi.Instrument(0)
    piano.notes = [
        pretty_midi.Note(100, int(row) + 24, a / 8, b / 8) for row, a, b in zip(rows, starts, ends, strict=True)
    ]
    song.instruments.append(piano)
    song.write(str(path))


def transfer(folder, *paths):
    import torch

    from tuneit_train.networks.paper import ResNet

    network = ResNet(9, 64).eval()
    for number, path in enumerate(paths):
        phrases = phrases_of(path)
        with torch.inference_mode():
            for batch in torch.from_numpy(phrases[:, None]).split(16):
                network(batch)
        write(phrases.reshape(-1, 84), Path(folder, f"{number}.mid"))


def score(*paths):
    from sklearn.neural_network import MLPClassifier

    classifier = MLPClassifier((1000,)).partial_fit(np.eye(3, 64 * 84, dtype=np.float32), range(3), classes=range(3))
    for path in paths:
        phrases = phrases_of(path)
        print(path, classifier.predict_proba(phrases.reshape(len(phrases), -1)).mean(axis=0))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    {"transfer": transfer, "score": score}[sys.argv[1]](*sys.argv[2:])
