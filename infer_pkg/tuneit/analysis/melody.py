"""Finds the tune across a song's channels."""

import re

import numpy as np

from tuneit.analysis.voices import LEGATO, TOGETHER, depth_in_surroundings, on_top
from tuneit.errors import MidiError
from tuneit.song import CONTROL_CHANGE, PITCH_BEND, VOLUME, Array, Song

MELODY_NAME = re.compile(r"melod(?!ic)|vocal", re.IGNORECASE)
SUPPORT_NAME = re.compile(r"bass|back|harm|counter|\bbg|bk|second|2", re.IGNORECASE)
NAME_BONUS = 6.0
SINGLE_LINE = 0.75  # the share of a part on its own top line above which all of it is the tune
HANDOVER_REST = 7.0  # in quarter notes
HANDOVER_MARGIN = 6.0
RIVAL_MARGIN = 2.5
LOWEST_TUNE, BASS_LINE_COST = 48, 8.0
SMALLEST_BAND = 5  # in a quartet or a chorale every voice looks like a tune
INNER_DEPTH = 9  # a note this many semitones under its neighbours on both sides is accompaniment showing through

# A softmax regression, fitted on training songs whose sequencers named the melody track.
WEIGHTS = {
    "single_line": 3.7,
    "on_top": 1.5,
    "log_coverage": 2.6,
    "low": -1.6,
    "high": -1.1,
    "steps": 1.2,
    "leaps": -3.3,
    "pitch_variety": -1.1,
    "odd_pace": -2.2,
    "breaths": -2.4,
    "same_rhythm": -4.3,
    "log_loudness": 2.7,
    "bends": 0.4,
    "sings_the_lyrics": 2.4,
    "wind_or_lead": 0.3,
    "bass_instrument": -1.6,
    "pad_or_strings": -1.0,
}


def find_melody(song: Song, track: int | None = None) -> tuple[Array, Array]:
    """Which of `song.pitched` are the melody, and which harmonise it or nearly passed for it.

    The melody passes to another channel where the best one rests.
    """
    notes = song.pitched
    if track is not None:
        if not (notes["track"] == track).any():
            raise MidiError(f"{song.name}: track {track} has no pitched notes (tuneit info lists the tracks)")
        return _line(notes, notes["track"] == track), np.zeros(len(notes), bool)
    is_top = on_top(notes)
    channels = np.unique(notes["channel"]).tolist()
    scores = {channel: _score(song, channel, is_top) if len(channels) > 1 else 0.0 for channel in channels}
    first, *others = sorted(channels, key=lambda channel: -scores[channel])
    melody = _line(notes, notes["channel"] == first)
    one_instrument = len(np.unique(notes["program"])) == 1
    # In a band, a lead part with no left hand is a harmonised tune, and its lower notes belong with it.
    rivals = notes["channel"] == first
    is_band = len(channels) >= SMALLEST_BAND and not one_instrument
    rivals &= is_band and np.percentile(notes["pitch"][rivals], 10) >= LOWEST_TUNE
    for channel in others:
        own = notes["channel"] == channel
        if is_band and channel == others[0] and scores[channel] > scores[first] - RIVAL_MARGIN:
            rivals |= _line(notes, own)
        if scores[channel] > scores[first] - HANDOVER_MARGIN:
            stretch = own & _in_long_rest(notes["start"], notes[melody])
            if stretch.any() and is_top[stretch].mean() > 0.25:
                melody |= _line(notes, stretch)
    if one_instrument and others and not _is_named(song, first):
        # A keyboard piece may be spread over channels by hand or by register, and its tune crosses them.
        melody |= is_top & (notes["pitch"] > np.median(notes["pitch"][melody]))
    return melody, rivals


def _in_long_rest(times: Array, tune: Array) -> Array:
    following = np.searchsorted(tune["start"], times + TOGETHER)
    since = np.append(-np.inf, np.maximum.accumulate(tune["end"]))[following]
    return (times >= since - LEGATO) & (np.append(tune["start"], np.inf)[following] - since >= HANDOVER_REST)


def _line(notes: Array, chosen: Array) -> Array:
    """The tune in one part: all of a single line, or the top of a part that also accompanies."""
    part = notes[chosen]
    is_top = on_top(part)
    alone = len(part) == len(notes)
    line = chosen.copy()
    if is_top.mean() < (0.95 if alone else SINGLE_LINE):
        line[chosen] = is_top & (depth_in_surroundings(part, part["pitch"], 2.0) < INNER_DEPTH)
    return line


def names_a_melody(track_name: str) -> bool:
    return bool(MELODY_NAME.search(track_name)) and not SUPPORT_NAME.search(track_name)


def _is_named(song: Song, channel: int) -> bool:
    names = map(song.track_name, np.unique(song.pitched["track"][song.pitched["channel"] == channel]))
    return any(map(names_a_melody, names))


def _score(song: Song, channel: int, is_top: Array) -> float:
    traits = channel_traits(song, channel, is_top)
    fit = sum(WEIGHTS[name] * value for name, value in traits.items())
    # The songs behind the weights all have a lead instrument. In a piano trio only the bass is a single line.
    is_bass_line = np.median(song.pitched["pitch"][song.pitched["channel"] == channel]) < LOWEST_TUNE
    return fit + NAME_BONUS * _is_named(song, channel) - BASS_LINE_COST * is_bass_line


def channel_traits(song: Song, channel: int, is_top: Array) -> dict[str, float]:
    notes, own = song.pitched, song.pitched["channel"] == channel
    part, controls = notes[own], song.controls[song.controls["channel"] == channel]
    line = part[on_top(part)]
    leaps, gaps = np.abs(np.diff(line["pitch"], append=line["pitch"][-1])), np.diff(line["start"], append=np.inf)
    volumes = controls["data2"][(controls["kind"] == CONTROL_CHANGE) & (controls["data1"] == VOLUME)]
    bars = len(np.unique(line["start"] // 4))
    height, program = float(np.median(line["pitch"])), int(part["program"][len(part) // 2])
    shares = np.bincount(line["pitch"]) / len(line)
    lyrics = np.array([time for time, _ in song.events_of("lyrics", "text") if time > 0])
    sung = np.searchsorted(line["start"], lyrics + 2 * TOGETHER) > np.searchsorted(line["start"], lyrics - 2 * TOGETHER)
    rhythms = np.bincount((line["start"] // 4).astype(int), 2 ** (np.rint(line["start"] * 4) % 16))
    traits = {
        "single_line": len(line) / len(part),
        "on_top": is_top[own].sum() / len(line),
        "log_coverage": np.log(bars / (notes["start"][-1] // 4 + 1)),
        "low": max(60 - height, 0) / 12,
        "high": max(height - 76, 0) / 12,
        "steps": np.mean((leaps > 0) & (leaps <= 2)),
        "leaps": np.mean(leaps > 7),
        "pitch_variety": min(-np.sum(shares * np.log(shares + 1e-9)), 2.2),
        "odd_pace": abs(np.log(len(line) / bars / 4)),
        "breaths": min(np.mean(gaps - (line["end"] - line["start"]) > 0.75), 0.15),
        "same_rhythm": np.sum((rhythms[1:] == rhythms[:-1]) & (rhythms[1:] > 0)) / bars,
        "log_loudness": np.log(part["velocity"].mean() * ((volumes.max() if len(volumes) else 100) + 10)),
        "bends": np.sum(controls["kind"] == PITCH_BEND) > 20,
        "sings_the_lyrics": sung.sum() / max(len(lyrics), len(line), 30),
        "wind_or_lead": 56 <= program < 88,
        "bass_instrument": 32 <= program < 40,
        "pad_or_strings": 48 <= program < 52 or program >= 88,
    }
    return {name: float(value) for name, value in traits.items()}
