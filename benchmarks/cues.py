"""How a fresh classifier tells real bars from the band's, and by which cues. Nothing is ever trained against it.

Usage: python benchmarks/cues.py MODEL_DIR DATA [SPLIT]
Each real bar is played again, with its own rhythm and chords, from an example bar with other chords.
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.inspection import permutation_importance
from sklearn.metrics import roc_auc_score

import tuneit
from tuneit.analysis.lead_sheet import TICKS
from tuneit.music.chords import CHORD_TONES, SCALES
from tuneit.styles.band_notes import BASS, Strikes
from tuneit_train.data.dataset import Dataset
from tuneit_train.data.pairs import paired

SONGS = 30  # of each genre


def cues(notes, sheet):
    """The part of each bar, and the mean of each cue over its notes."""
    beat, pitch, strikes = notes["tick"] // TICKS, notes["pitch"].astype(int), Strikes.of(notes)
    keys, bar = np.unique(notes["part"].astype(int) * 10**6 + sheet.bar[beat], return_inverse=True)
    move, is_first = np.abs(np.diff(pitch, prepend=pitch[0])), strikes.rank == 0
    voice = np.abs(pitch - pitch[np.maximum(np.arange(len(notes)) - strikes.size, 0)])
    in_chord, degree = (
        CHORD_TONES[12 * notes["quality"].astype(int) + notes["root"], pitch % 12],
        (pitch - notes["root"]) % 12,
    )
    each = {
        "height": pitch,
        "chord tones": in_chord,
        "outside the scale": ~in_chord & ~SCALES[sheet.scales[beat], pitch % 12],
        "passing notes left by leap": ~in_chord & (strikes.size == 1) & (np.roll(move, -1) > 2),
        "roots": degree == 0,
        "thirds": np.isin(degree, (3, 4)),
        "fifths": degree == 7,
        "bass note at a change": notes["opens"] & is_first & (pitch % 12 == notes["bass"]),
        "repeats": voice == 0,
        "steps": np.isin(voice, (1, 2)),
        "leaps past a fifth": voice > 7,
        "leaps past an octave": voice > 12,
        "movement": voice,
        "movement at a change": voice * notes["opens"],
        "seconds in a chord": ~is_first & (move <= 2),
        "gaps in a chord": ~is_first & (move > 7),
        "notes a strike": strikes.size,
    }
    counts = np.bincount(bar)
    means = {name: np.bincount(bar, values) / counts for name, values in each.items()}
    for name, values in (("different pitches", pitch), ("different pitch classes", pitch % 12)):
        means[name] = np.bincount(np.unique(bar * 128 + values) // 128)
    return keys // 10**6, means


def main(model, data, split="validation"):
    model, data, rng, rows = tuneit.load_model(model, threads=1), Dataset(Path(data)), np.random.default_rng(0), []
    songs = [(genre, song) for genre in data.genres for _, song in data.bands(genre, split, SONGS)]
    for number, (genre, song) in enumerate(songs):
        slots, pitches = paired(song, rng)
        if len(slots) > 1:
            real = slots.copy()
            real["pitch"] = pitches
            for label, notes in enumerate((real, model.generator(genre).voice(slots, song.sheet, song.parts, rng))):
                parts, means = cues(notes, song.sheet)
                rows.append(
                    np.column_stack([*means.values(), parts, np.broadcast_to([number, label], (len(parts), 2))])
                )
    table = np.concatenate(rows)
    for name, own in (("bass", table[table[:, -3] == BASS]), ("chords", table[table[:, -3] > BASS])):
        features, labels, is_held_out = own[:, :-3], own[:, -1], own[:, -2] % 3 == 0
        classifier = HistGradientBoostingClassifier(max_iter=60, random_state=0).fit(
            features[~is_held_out], labels[~is_held_out]
        )
        test = features[is_held_out], labels[is_held_out]
        print(f"{name}: AUC {roc_auc_score(test[1], classifier.predict_proba(test[0])[:, 1]):.3f}")
        worth = permutation_importance(
            classifier, *test, scoring="roc_auc", n_repeats=2, random_state=0
        ).importances_mean
        for cue in np.argsort(-worth)[:4]:
            real, ours = (features[labels == label, cue].mean() for label in (0, 1))
            print(f"  {list(means)[cue]}: worth {worth[cue]:.3f}; real {real:.3f}, ours {ours:.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
