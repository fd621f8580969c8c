"""How much the part on one channel looks like a tune, from its notes and its place in the mix."""

import numpy as np

from tuneit.music.arrays import (
    Mask,
    Notes,
    Times,
)
from tuneit.music.general_midi import CONTROL_CHANGE, VOLUME
from tuneit.music.skyline import CHORD_SPREAD
from tuneit.music.song import Song

PAN = 10
MOTIF = 5  # intervals

# A softmax regression over a song's channels, fitted by recipes/melody_weights.py: for bands, and for orchestras.
WEIGHTS = {
    "single_line": (4.9, 6.8),
    "on_top": (2.2, 4.8),
    "log_coverage": (2.1, 2.0),
    "plays_the_opening": (-1.1, 0.5),
    "low": (-0.4, -3.3),
    "high": (-2.6, -3.0),
    "odd_range": (-1.6, 2.0),
    "steps": (2.3, 1.5),
    "leaps": (-0.6, 0.0),
    "repeated_notes": (2.3, 1.4),
    "motifs_return": (2.3, 3.4),
    "pitch_variety": (0.5, 0.4),
    "odd_pace": (-1.6, -0.4),
    "same_rhythm": (-3.0, -0.8),
    "log_loudness": (0.4, 1.4),
    "off_centre": (-2.2, 0.0),
    "karaoke_channel": (1.2, -0.6),
    "wind_or_lead": (0.3, 0.0),
    "pad_or_strings": (-1.2, 0.0),
}


def is_orchestral(song: Song) -> bool:
    """Whether strings, winds or voices play most of the notes, with no guitar or bass guitar among them."""
    family = song.pitched["program"] // 8
    return bool(np.mean((family >= 5) & (family < 10)) > 0.6 and np.mean((family == 3) | (family == 4)) < 0.03)


def channel_traits(song: Song, line: Notes, is_top: Mask) -> dict[str, float]:
    """`line` is the top line of one channel, and `is_top` marks the top of the whole song."""
    channel = line["channel"][0]
    notes, own = song.pitched, song.pitched["channel"] == channel
    part = notes[own]
    controls = song.controls[(song.controls["channel"] == channel) & (song.controls["kind"] == CONTROL_CHANGE)]
    volumes, pans = (controls["data2"][controls["data1"] == number] for number in (VOLUME, PAN))
    intervals = np.diff(line["pitch"], prepend=0).astype(np.int64)
    motifs = np.unique(np.convolve(intervals % 12, 12 ** np.arange(MOTIF)), return_counts=True)[1]
    bottom, height, top = np.sort(line["pitch"])[len(line) * np.array([1, 10, 19]) // 20].tolist()
    bars, program = len(np.unique(line["start"] // 4)), int(part["program"][len(part) // 2])
    shares = np.bincount(line["pitch"]) / len(line)
    rhythms = np.bincount((line["start"] // 4).astype(int), 2 ** (np.rint(line["start"] * 4) % 16))
    traits = {
        "single_line": len(line) / len(part),
        "on_top": is_top[own].sum() / len(line),
        "log_coverage": np.log(bars / (notes["start"][-1] // 4 + 1)),
        "plays_the_opening": line["start"][0] - notes["start"][0] < 4,
        "low": max(60 - height, 0) / 12,
        "high": max(height - 76, 0) / 12,
        "odd_range": abs(top - bottom - 13) / 12,
        "steps": np.mean((intervals != 0) & (np.abs(intervals) <= 2)),
        "leaps": np.mean(np.abs(intervals) > 7),
        "repeated_notes": np.mean(intervals == 0),
        "motifs_return": motifs[motifs > 1].sum() / motifs.sum(),
        "pitch_variety": min(-np.sum(shares * np.log(shares + 1e-9)), 2.2),
        "odd_pace": abs(np.log(len(line) / bars / 4)),
        "same_rhythm": np.sum((rhythms[1:] == rhythms[:-1]) & (rhythms[1:] > 0)) / bars,
        "log_loudness": np.log(part["velocity"].mean() * ((volumes.max() if len(volumes) else 100) + 10)),
        "off_centre": abs(np.median(pans) - 64) / 64 if len(pans) else 0,
        "karaoke_channel": channel == 3,
        "wind_or_lead": 56 <= program < 88,
        "pad_or_strings": 48 <= program < 52 or program >= 88,
    }
    return {name: float(value) for name, value in traits.items()}


def lyric_times(song: Song) -> Times:
    return np.array([time for time, _ in song.events_of("lyrics", "text") if time > 0])


def share_sung(line: Notes, lyrics: Times) -> float:
    """Near 1 if the line has one note for each syllable."""
    starts = line["start"]
    sung = np.searchsorted(starts, lyrics + 2 * CHORD_SPREAD) > np.searchsorted(starts, lyrics - 2 * CHORD_SPREAD)
    return float(sung.sum() / max(len(lyrics), len(starts), 30))
