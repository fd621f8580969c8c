"""Finds the tune across a song's channels."""

import re

import numpy as np

from tuneit.analysis.tune_traits import WEIGHTS, channel_traits, is_orchestral, lyric_times, share_sung
from tuneit.errors import MidiError
from tuneit.music.arrays import (
    Mask,
    Notes,
    Times,
)
from tuneit.music.skyline import CHORD_SPREAD, LEGATO, depth_in_surroundings, on_top
from tuneit.music.song import Song

MELODY_NAME = re.compile(r"melod(?!ic)|vocal", re.IGNORECASE)
SUPPORT_NAME = re.compile(r"bass|back|harm|counter|\bbg|bk|second|2", re.IGNORECASE)
NAME_BONUS, LYRICS_BONUS = 6.0, 4.0
TOP_BONUS = 3.0  # on one instrument, no timbre can bring an inner part forward
SINGLE_LINE = 0.75  # the share of a part on its own top line above which all of it is the tune
HANDOVER_REST = 7.0  # in quarter notes
HANDOVER_MARGIN = 6.0
RIVAL_MARGIN = 3.5
LOWEST_TUNE, BASS_LINE_COST = 48, 8.0
SMALLEST_BAND = 5  # in a quartet or a chorale every voice looks like a tune
INNER_DEPTH = 9  # a note this many semitones under its neighbours on both sides is accompaniment showing through


def find_melody(song: Song, track: int | None = None) -> tuple[Mask, Mask]:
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
    one_instrument = len(np.unique(notes["program"])) == 1
    scores = _scores(song, channels, is_top, one_instrument)
    first, *others = sorted(channels, key=lambda channel: -scores[channel])
    melody = _line(notes, notes["channel"] == first)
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


def _in_long_rest(times: Times, tune: Notes) -> Mask:
    following = np.searchsorted(tune["start"], times + CHORD_SPREAD)
    since = np.append(-np.inf, np.maximum.accumulate(tune["end"]))[following]
    return (times >= since - LEGATO) & (np.append(tune["start"], np.inf)[following] - since >= HANDOVER_REST)


def _line(notes: Notes, chosen: Mask) -> Mask:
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


def is_bass_line(part: Notes) -> bool:
    """In a piano trio only the bass is a single line, which would otherwise make it the tune."""
    return bool(np.median(part["pitch"]) < LOWEST_TUNE)


def _scores(song: Song, channels: list[int], is_top: Mask, one_instrument: bool) -> dict[int, float]:
    if len(channels) == 1:
        return {channels[0]: 0.0}
    column, lyrics = is_orchestral(song), lyric_times(song)

    def score(channel: int) -> float:
        part = song.pitched[song.pitched["channel"] == channel]
        line = part[on_top(part)]
        traits = channel_traits(song, line, is_top)
        fit = sum(WEIGHTS[name][column] * value for name, value in traits.items())
        fit += TOP_BONUS * one_instrument * traits["on_top"]
        told = NAME_BONUS * _is_named(song, channel) + LYRICS_BONUS * share_sung(line, lyrics)
        return fit + told - BASS_LINE_COST * is_bass_line(part)

    return {channel: score(channel) for channel in channels}
