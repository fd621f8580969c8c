"""Finds the chords and the key."""

import numpy as np

from tuneit.analysis.chroma import SOUNDING_WITH_PEDAL, chord_features, eighths
from tuneit.analysis.networks import Networks, frame_scores, log_softmax
from tuneit.music.array_tools import distinct, joined
from tuneit.music.arrays import Scores
from tuneit.music.chords import CHORD_TONES, HEARD_QUALITIES, Change, Chord
from tuneit.music.grid import Grid
from tuneit.music.keys import Key
from tuneit.music.song import Song
from tuneit.music.viterbi import viterbi

# The network's outputs for each pitch class: as a root of each quality, as the bass, and as a major or minor tonic.
QUALITY_COLUMNS = slice(0, HEARD_QUALITIES)
BASS_NOTE_COLUMNS = slice(HEARD_QUALITIES, HEARD_QUALITIES + 1)
KEY_COLUMNS = slice(HEARD_QUALITIES + 1, HEARD_QUALITIES + 3)
CHANGE_COLUMN, CHORD_OUTPUTS = HEARD_QUALITIES + 3, HEARD_QUALITIES + 4

# In log-probability.
CHANGE_COST, CHANGE_TRUST, OFF_THE_BEAT = 0.6, 0.7, 3.0
LEAST_CHANGE = -3.0
FOR_SIGNATURE = 1.5  # an eighth


def find_chords(song: Song, grid: Grid, networks: Networks) -> tuple[list[Change], Key]:
    """Chords may change on any eighth. A silent bar has none."""
    (times, beat), features = eighths(grid), chord_features(song.pitched, grid)
    scores = frame_scores(networks, "chords", features)
    # An eighth's scores need no normalising for the decoder, since every path would gain alike.
    chord, bass, key = (
        scores[..., own].swapaxes(1, 2).reshape(len(beat), -1)
        for own in (QUALITY_COLUMNS, BASS_NOTE_COLUMNS, KEY_COLUMNS)
    )
    # Only the chords that lead somewhere are in the running, in root position and over the likeliest bass.
    rows = chord.argmax(axis=1)
    rows, basses = np.divmod(
        distinct(joined(12 * rows + rows % 12, 12 * rows + np.where(CHORD_TONES[rows], bass, -np.inf).argmax(axis=1))),
        12,
    )
    is_off = (np.diff(beat, prepend=-1) == 0) & ~grid.compound[beat]
    odds = scores[..., CHANGE_COLUMN].mean(axis=1)
    costs = np.maximum(CHANGE_COST - CHANGE_TRUST * odds, 0) + OFF_THE_BEAT * is_off
    # Eighths at which a change is out of the question join the one before, which leaves a third of the steps.
    may_change = (odds > LEAST_CHANGE) | (np.diff(grid.bar[beat], prepend=-1) > 0)
    starts = np.flatnonzero(may_change)
    path = viterbi(np.add.reduceat(chord[:, rows] + bass[:, basses], starts), costs[starts[1:]].tolist())
    path = path[np.cumsum(may_change) - 1]
    sounds = (features[:, :, SOUNDING_WITH_PEDAL] > 0.3).any(axis=1)
    bar = grid.bar[beat]
    path[np.bincount(bar, sounds)[bar] == 0] = -1
    chords = [*(Chord(row % 12, row // 12, low) for row, low in zip(rows.tolist(), basses.tolist(), strict=True)), None]
    changes = [Change(float(times[n]), chords[path[n]]) for n in np.flatnonzero(np.diff(path, prepend=-2))]
    return changes, _key(song, log_softmax(key[sounds if sounds.any() else ~sounds]))


def _key(song: Song, scores: Scores) -> Key:
    """The file's first signature counts, unless it is the C major that sequencers write by default."""
    fit, keys = np.log(np.exp(scores).mean(axis=0) + 1e-6), [Key.of(n % 12, n >= 12) for n in range(24)]
    written = next((Key.named(message.key) for _, message in song.events_of("key_signature")), None)
    if written and written.sharps:
        for key in (Key(written.sharps, False), Key(written.sharps, True)):
            keys[12 * key.minor + key.tonic] = key
            fit[12 * key.minor + key.tonic] += FOR_SIGNATURE
    return keys[fit.argmax()]
