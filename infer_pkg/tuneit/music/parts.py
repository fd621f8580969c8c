"""The names of a song's parts, and the ways that a user can point to them."""

import re
from collections import Counter

import numpy as np

from tuneit.errors import MidiError
from tuneit.music.array_tools import is_in
from tuneit.music.arrays import Mask, Notes
from tuneit.music.general_midi import CHANNELS, PERCUSSIVE, instrument_name
from tuneit.music.song import Song
from tuneit.music.text import folded

CHANNEL = re.compile(r"ch(?:an(?:nel)?)?[ .:=_-]*(\d+)")


def part_names(song: Song) -> dict[int, str]:
    """A track's name where it has one player, or else the instrument's. Namesakes get their track or channel too."""
    numbers, rows = np.unique(song.notes["part"], return_index=True)
    firsts = song.notes.take(rows)[["track", "channel", "program", "drum"]].tolist()
    in_track = Counter(track for track, _ in {first[:2] for first in firsts})
    named = []
    for track, channel, program, is_drum in firsts:
        instrument = "Drums" if is_drum else instrument_name(program)
        if in_track[track] > 1:
            named.append((instrument, f"channel {channel % CHANNELS + 1}"))
        else:
            named.append((song.track_name(track) or instrument, f"track {track}"))
    namesakes = Counter(name for name, _ in set(named))
    return {
        n: f"{name} ({place})" if namesakes[name] > 1 else name
        for n, (name, place) in zip(numbers.tolist(), named, strict=True)
    }


def chosen_notes(song: Song, wish: str | int) -> Mask:
    """Which of `song.notes` are meant by a track's number, by "ch3", by "drums", or by a name or a word of one."""
    notes, text = song.notes, folded(str(wish))
    if text.isdecimal() and (notes["track"] == int(text)).any():
        return notes["track"] == int(text)
    names = {part: folded(name) for part, name in part_names(song).items()}
    tracks = [track for track in song.track_names if folded(song.track_name(track)) == text]
    named = is_in(notes["track"], tracks) | is_in(notes["part"], [part for part, name in names.items() if name == text])
    if text == "drums":
        return named | is_percussion(notes)
    if not named.any() and (match := CHANNEL.fullmatch(text)):
        named = notes["channel"] % CHANNELS == int(match[1]) - 1
    elif not named.any() and text and not text.isdecimal():
        word = re.compile(rf"(?<!\w){re.escape(text)}(?!\w)")
        named = is_in(notes["part"], [part for part, name in names.items() if word.search(name)])
    if not named.any():
        what = f"track {wish}" if text.isdecimal() else f"'{wish}'"
        raise MidiError(f"{song.name}: {what} is no part with notes (tuneit info lists the parts)")
    return named


def is_percussion(notes: Notes) -> Mask:
    return notes["drum"] | ((notes["program"] >= PERCUSSIVE.start) & (notes["program"] < PERCUSSIVE.stop))
