"""A song's duration, tempo, metre and key, found without a network."""

from dataclasses import dataclass

import numpy as np

from tuneit.analysis.accents import heard_notes
from tuneit.analysis.beats import is_free_time
from tuneit.music.array_tools import median
from tuneit.music.arrays import Notes
from tuneit.music.grid import beat_lengths, main_metre, metres
from tuneit.music.keys import Key
from tuneit.music.song import Song

# What each degree says for a major and for a minor key: a logistic regression on the chord network's keys.
KEY_PROFILES = np.array(
    [
        [11.4, -4.7, -0.3, -3.2, 5.1, 2.9, -3.7, 8.4, -2.3, -3.1, -8.1, 0.0],
        [12.1, -6.9, 1.2, 4.1, -6.9, -1.1, -3.4, 7.9, 1.0, -7.9, -1.7, -0.7],
    ]
)
FOR_LAST_BASS = 1.5
LONGEST_COUNTED = 4.0  # quarter notes, so that a drone or a stuck note decides nothing


@dataclass(frozen=True, kw_only=True)
class Facts:
    duration: float | None = None  # in seconds, to the end of the last note
    tempo: int | None = None  # in beats a minute. Music in free time has neither this nor a metre.
    metre: str | None = None
    key: str | None = None


def song_facts(song: Song) -> Facts:
    notes = heard_notes(song)
    duration = round(float(song.seconds(notes["end"].max())), 1)
    key = str(profile_key(song.pitched)) if len(song.pitched) else None
    if key and is_free_time(song):
        return Facts(duration=duration, key=key)
    metre = main_metre(metres(song), notes["start"][-1] + 1)
    tempo = 60 / quarter_seconds(song) / (1.5 if beat_lengths(*metre)[0] == 1.5 else 1)
    return Facts(duration=duration, tempo=round(tempo), metre="{}/{}".format(*metre), key=key)


def quarter_seconds(song: Song) -> float:
    """The median length of a quarter note."""
    starts = song.notes["start"]
    quarters = np.arange(np.floor(starts[0]), starts[-1] + 2)
    return max(float(median(np.diff(song.seconds(quarters)))), 1e-3)


def profile_key(notes: Notes) -> Key:
    """From how long each pitch class sounds, and from the lowest note of the ending."""
    chroma = np.bincount(notes["pitch"] % 12, np.minimum(notes["end"] - notes["start"], LONGEST_COUNTED), 12)
    by_tonic = np.sqrt(chroma / max(chroma.sum(), 1e-9))[(np.arange(12)[:, None] + np.arange(12)) % 12]
    fits = KEY_PROFILES @ by_tonic.T
    if len(notes):
        fits[:, notes["pitch"][notes["end"] >= notes["start"][-1]].min() % 12] += FOR_LAST_BASS
    minor, tonic = divmod(int(fits.argmax()), 12)
    return Key.of(tonic, bool(minor))
