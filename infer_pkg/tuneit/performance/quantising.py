"""Puts a finished song's notes where a notation program can print them."""

from dataclasses import replace

import numpy as np

from tuneit.arranger.written import BASS, MELODY
from tuneit.music.array_tools import distinct, joined
from tuneit.music.arrays import Floats, Ints, Mask, Notes, Times
from tuneit.music.grid import Grid
from tuneit.music.skyline import CHORD_SPREAD
from tuneit.music.song import Song, groups, in_order
from tuneit.performance.conductor import SYLLABLES, Event

# The equal parts that a beat may have, and what each costs a reader, in beats of error.
SIMPLE = {2: 0.0, 4: 0.03, 3: 0.07, 6: 0.25, 8: 0.25}
COMPOUND = {3: 0.0, 6: 0.04, 2: 0.1, 4: 0.25, 12: 0.25}
PUSH = 0.14  # seconds
COLLISION = 0.3  # for two notes of a line that would fall together


def quantised(song: Song, grid: Grid, arranged_tracks: int) -> Song:
    """Each arranged track becomes one voice. Drums, and the kept tracks that follow, keep their overlaps."""
    if not len(song.notes):
        return song
    beats, tracks, events = _beats(grid, float(song.notes["end"].max())), [], song.events
    for track, rows in groups(song.notes["track"]).items():
        notes = song.notes[rows]
        start, end = (np.interp(notes[edge], beats, np.arange(len(beats))) for edge in ("start", "end"))
        is_tune = song.track_names.get(track) == MELODY
        struck = _with_chords_together(start, end)
        parts = _divisions(struck, np.isclose(np.diff(beats, append=np.inf), 1.5))
        onset = _snapped(struck, parts)
        if is_tune and not song.notes["drum"].any():
            onset = _without_pushes(onset, end, np.diff(song.seconds(beats))[onset.astype(int)])
        release = np.maximum(_snapped(end, parts), onset + 1 / parts[(onset + 1e-6).astype(int)])
        if is_tune:
            events = _with_syllables(events, notes["start"], _in_quarters(onset, beats))
        if track <= arranged_tracks and not notes["drum"].any():
            release = _one_voice(onset, release, song.track_names.get(track) == BASS)
        notes["start"] = _in_quarters(onset, beats)
        notes["end"] = notes["held"] = _in_quarters(release, beats)
        tracks.append(_without_doubles(notes))
    notes = in_order(np.concatenate(tracks))
    return replace(song, notes=notes, events=events, length=max(song.length, float(notes["end"].max())))


def _beats(grid: Grid, end: float) -> Times:
    """The grid's, continued to both ends of the file."""
    times = grid.times[:-1]
    first, last = (1.5 if grid.compound[edge] else 1.0 for edge in (0, -1))
    before = np.arange(times[0] - first, -first, -first)[::-1]
    return np.concatenate([before, times, np.arange(times[-1] + last, max(end, times[-1]) + 4 * last, last)])


def _in_quarters(places: Floats, beats: Times) -> Times:
    return np.maximum(np.interp(places, np.arange(len(beats)), beats), 0)


def _with_chords_together(start: Floats, end: Floats) -> Floats:
    """A rolled or strummed chord takes the time of its first note."""
    gap = np.diff(start, prepend=-1)
    is_held_over = joined(0, end[:-1]) - start > 2 * gap
    joins = (gap < CHORD_SPREAD / 2) | ((gap < 2 * CHORD_SPREAD) & is_held_over)
    return np.maximum.accumulate(np.where(joins, 0, start))


def _divisions(start: Floats, is_compound: Mask) -> Ints:
    """For each beat, the number of parts that fits its notes most simply."""
    places = distinct(start)
    beat, count = (places + 1 / 16).astype(int), len(is_compound)
    costs = {}
    for parts in SIMPLE | COMPOUND:
        nearest = np.rint(places * parts)
        errors = np.abs(nearest / parts - places) + COLLISION * (np.diff(nearest, prepend=-1) == 0)
        price = np.where(is_compound, COMPOUND.get(parts, np.inf), SIMPLE.get(parts, np.inf))
        costs[parts] = np.bincount(beat, errors, count) + price
    return np.array(list(costs))[np.argmin(list(costs.values()), axis=0)]


def _snapped(places: Floats, parts: Ints) -> Floats:
    own = parts[places.astype(int)]
    return np.round(np.rint(places * own) / own, 9)


def _without_pushes(onset: Floats, end: Floats, seconds: Floats) -> Floats:
    """A long note that comes a quick sixteenth early is written on its beat, in place of a tie."""
    following = joined(onset, np.inf)[np.searchsorted(onset, onset, "right")]
    is_long = np.minimum(end, following) >= np.ceil(onset) + 0.5
    return np.where((onset % 1 >= 0.75) & is_long & (seconds / 4 < PUSH), np.ceil(onset), onset)


def _one_voice(onset: Floats, release: Floats, is_bass: bool) -> Floats:
    """A chord's notes end together: with their last beat, or at the next note if that comes sooner."""
    strikes, strike = np.unique(onset, return_inverse=True)
    end = np.zeros(len(strikes))
    np.maximum.at(end, strike, release)
    end, following = np.ceil(end - 1e-6), joined(strikes[1:], np.inf)
    # A bass is written to last through a beat's rest.
    return np.where(following <= end + is_bass, following, end)[strike]


def _without_doubles(notes: Notes) -> Notes:
    """A pitch is struck once at a time, and ends before it is struck again."""
    notes = notes[np.lexsort((-notes["end"], notes["start"], notes["pitch"], notes["channel"]))]
    keys = 128 * notes["channel"] + notes["pitch"]
    is_first = (np.diff(keys, prepend=-1) != 0) | (np.diff(notes["start"], prepend=-1) > 1e-6)
    notes, again = notes[is_first], np.flatnonzero(np.diff(keys[is_first]) == 0)
    notes["end"][again] = notes["held"][again] = np.minimum(notes["end"][again], notes["start"][again + 1])
    return notes


def _with_syllables(events: list[Event], before: Times, after: Times) -> list[Event]:
    """Each syllable moves with the nearest note of the tune, if it is sung to one."""
    times = np.array([time for time, _ in events])
    note = np.searchsorted((before[1:] + before[:-1]) / 2, times)
    moved = np.where(np.abs(before[note] - times) < 0.25, after[note], times).tolist()
    events = [
        (new if message.type in SYLLABLES else time, message)
        for (time, message), new in zip(events, moved, strict=True)
    ]
    return sorted(events, key=lambda event: event[0])
