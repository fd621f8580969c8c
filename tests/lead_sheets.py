"""Bare tunes over typed charts, whose chords and sections do not depend on what a network hears."""

import numpy as np

from making import band_file, line, rewritten
from tuneit.analysis.markers import marked_chords
from tuneit.music.chord_symbols import read_symbol, symbol
from tuneit.music.keys import Key

VERSE, CHORUS = "C Am F G C Am G C", "F G C Am F G G C"
SONG = [("Verse", VERSE), ("Chorus", CHORUS)] * 3


def chord_tune(sections, rhythm=(1, 1, 1, 1)):
    """Thirds and fifths, in that rhythm in every bar."""
    chords = [read_symbol(name) for _, names in sections for name in names.split()]
    thirds = [next(own for own in (4, 3) if (chord.root + own) % 12 in chord.pitch_classes) for chord in chords]
    pitches = [
        [72 + (chord.root + own) % 12 for own in (third, 7)] for chord, third in zip(chords, thirds, strict=True)
    ]
    return line([(pair[n % 2], length) for pair in pitches for n, length in enumerate(rhythm)])


def arranged(genre, sections=SONG, tune=None, bpm=120, extra=(), key="C", **options):
    bars = "".join(f"[{name}]\n| {' | '.join(chords.split())} |\n" for name, chords in sections)
    chart = f"Key: {key}\nMetre: 4/4\nPickup: none\n{bars}"
    content = band_file({0: tune or chord_tune(sections)}, bpm=bpm, extra=extra)
    return rewritten(content, genre, chart=chart, melody_track=1, **options)


def changes(song):
    return marked_chords(song)[0]


def symbols(song):
    return [symbol(chord, Key(0, False)) for _, chord in changes(song)]


def between(notes, start, end):
    """Allowing for a player who is a little ahead of the beat."""
    return notes[(notes["start"] >= start - 0.1) & (notes["start"] < end - 0.1)]


def onsets(notes):
    return np.unique(np.rint(notes["start"] * 12)) / 12
