"""Finds the tune, note by note."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tuneit.analysis.networks import Networks
from tuneit.analysis.note_graph import STRUCK_TOGETHER, melody_candidates, note_graph
from tuneit.errors import MidiError
from tuneit.music.array_tools import distinct, joined, median, numbered
from tuneit.music.arrays import Indices, Ints, Mask, Notes, Scores, Times
from tuneit.music.parts import chosen_notes
from tuneit.music.skyline import CHORD_SPREAD, near, on_top, share_in_chords
from tuneit.music.song import Song, groups
from tuneit.music.viterbi import viterbi

MELODY_NAME = re.compile(r"melod(?!ic)|vocal", re.IGNORECASE)
SUPPORT_NAME = re.compile(r"bass|back|harm|counter|\bbg|bk|second|2", re.IGNORECASE)
MOST_NOTES = 30_000  # at once, which bounds the memory
SINGLE_LINE = 0.1  # the most of a single line's notes that are struck with another
SUNG = 0.7  # the share of syllables with a note that marks the singer's part
LOWEST_VOICE = 46
MUTED_PART = 0.9
FEWEST_IN_FIGURE = 32  # notes
MOMENT, SPARSE = 2.0, 0.4  # seconds; a tune in a smaller share of the moments gets a second look
ONE_INSTRUMENT = 0.75  # of the notes
# In log-odds.
THRESHOLD, TOLD, LEADING, OVERLAPPING = -0.7, 4.0, 2.5, 8.0
NO_TUNE, LIKELY = -4.5, 0.5
BLOCK, HANDOVER = 1.0, 5.0  # seconds; the likely notes that a change of lead must repay
LONG_REST, LEGATO_SECONDS = 3.0, 0.05
MOST_HELD = 16


def names_a_melody(track_name: str) -> bool:
    return bool(MELODY_NAME.search(track_name)) and not SUPPORT_NAME.search(track_name)


def find_melody(song: Song, networks: Networks, wishes: Sequence[str | int] = ()) -> tuple[Song, Mask]:
    """The song, and which of its pitched notes are the melody. A muted guide that has the tune is unmuted."""
    notes, is_melody = song.notes, np.zeros(len(song.notes), bool)
    has_pitch = ~notes["drum"] & ~notes["unpitched"]
    for wish in wishes:
        chosen = chosen_notes(song, wish)
        if not (chosen := chosen & has_pitch).any():
            raise MidiError(f"{song.name}: track {wish} has no pitched notes (tuneit info lists the parts)")
        is_melody[chosen] |= _line_in(song, notes[chosen], networks)
    if not wishes:
        is_guide = np.bincount(notes["part"], notes["muted"]) > MUTED_PART * np.bincount(notes["part"])
        rows = np.flatnonzero(has_pitch & (~notes["muted"] | is_guide[notes["part"]]))
        is_melody[rows] = _best_line(song, notes.take(rows), networks)
        # A muted part has the tune or has nothing: it takes over no rests.
        is_melody &= ~notes["muted"] | (notes["part"] == np.bincount(notes["part"], is_melody).argmax())
    if notes["muted"][is_melody].any():
        notes = notes.copy()
        notes["muted"] &= ~is_melody
        song = replace(song, notes=notes)
    return song, is_melody[song.is_pitched]


def _line_in(song: Song, notes: Notes, networks: Networks) -> Mask:
    """The tune among notes that the user says have it: all of a line, or else the network's choice or the top."""
    if share_in_chords(notes) < SINGLE_LINE:
        return np.ones(len(notes), bool)
    found, top = _best_line(song, notes, networks), on_top(notes)
    return found if found.sum() > top.sum() / 4 else top


def _best_line(song: Song, notes: Notes, networks: Networks) -> Mask:
    if _is_bare_tune(notes):
        return np.ones(len(notes), bool)
    on_keyboard, rows, sizes = melody_candidates(song, notes)
    network = "keyboard-melody" if on_keyboard else "band-melody"
    pieces = np.array_split(np.arange(len(rows)), -(-len(rows) // MOST_NOTES))
    odds = np.concatenate(
        [
            networks.analysis_scores(network, *note_graph(song, notes.take(rows[own]), sizes[own]).inputs)
            for own in pieces
        ]
    )
    block = numbered((song.seconds(notes["start"]) / MOMENT).astype(int))
    is_melody = np.zeros(len(notes), bool)
    is_melody[rows] = _decoded(song, notes.take(rows), odds.copy(), sizes, on_keyboard)
    if len(distinct(block[is_melody])) > SPARSE * (block[-1] + 1):
        return is_melody
    if on_keyboard:
        # A piece whose tune the network doubts throughout still has one, unless it is sure that there is none.
        peaks = np.full(block[-1] + 1, NO_TUNE)
        np.maximum.at(peaks, block[rows], odds.astype(float))
        if NO_TUNE < (usual := float(median(peaks))) < THRESHOLD:
            is_melody[rows] = _decoded(song, notes.take(rows), odds - usual + LIKELY, sizes, on_keyboard)
    elif np.bincount(notes["program"]).max() > ONE_INSTRUMENT * len(notes):
        # No part has the tune, so it may lie inside one instrument's music that is spread over several tracks.
        merged = notes.copy()
        merged["part"] = merged["channel"] = merged["program"] = 0
        return max(is_melody, _best_line(song, merged, networks), key=np.count_nonzero)
    return is_melody


def _is_bare_tune(notes: Notes) -> bool:
    """One line alone, unless it runs evenly and hardly ever by step, as broken chords do."""
    if share_in_chords(notes) >= SINGLE_LINE / 2 or np.ptp(notes["part"]) or on_top(notes).mean() <= 0.9:
        return False
    if len(notes) < FEWEST_IN_FIGURE:
        return True
    gaps, moves = np.diff(notes["start"]), np.abs(np.diff(notes["pitch"]))
    return bool(np.mean(np.abs(gaps - median(gaps)) < CHORD_SPREAD) < 0.9 or np.mean(moves <= 2) > 0.15)


def _decoded(song: Song, notes: Notes, odds: Scores, chord_sizes: Ints, on_keyboard: bool) -> Mask:
    seconds = song.seconds(notes["start"])
    part = numbered(notes["part"])
    is_line = (np.bincount(part, chord_sizes > 1) < 2 * SINGLE_LINE * np.bincount(part))[part]
    if part.any() and (told := _told(song, notes, is_line, odds)).any():
        ends = joined(-np.inf, np.maximum.accumulate(song.seconds(notes["end"][told])))
        following = np.searchsorted(seconds[told], seconds + STRUCK_TOGETHER)
        since, until = ends[following], joined(seconds[told], np.inf)[following]
        in_long_rest = (seconds > since - STRUCK_TOGETHER) & (until - since > LONG_REST)
        odds = np.where(told, np.maximum(odds + TOLD, TOLD), np.where(in_long_rest, odds, -2 * TOLD))
    odds = _with_whole_phrases(odds, part, is_line, seconds)
    # A player of a single line may let its notes ring, but under a pianist's tune a held note is another voice.
    ends = np.where(on_keyboard & ~is_line, song.seconds(notes["end"]), seconds)
    rows, is_melody = np.flatnonzero(odds > THRESHOLD), np.zeros(len(notes), bool)
    is_melody[rows[_one_voice(seconds[rows], ends[rows], odds[rows] - THRESHOLD)]] = True
    return is_melody


def _one_voice(start: Times, end: Times, worth: Scores) -> list[int]:
    """The most worthwhile notes in a row, of which no two are struck together and few overlap."""
    starts, ends = start.tolist(), (end - LEGATO_SECONDS).tolist()
    # The notes before this one are over by the time that each note starts.
    over = np.searchsorted(
        np.maximum.accumulate(np.maximum(end - LEGATO_SECONDS, start + STRUCK_TOGETHER)), start
    ).tolist()
    totals: list[float] = []
    before, best = [], [(0.0, -1)]
    for note, value in enumerate(worth.tolist()):
        first = max(over[note], note - MOST_HELD)
        total, previous = best[first]
        for other in range(first, note):
            if totals[other] >= total and starts[note] - starts[other] > STRUCK_TOGETHER:
                shorter = min(ends[other] - starts[other], ends[note] - starts[note], 0.45) + 2 * LEGATO_SECONDS
                overlap = min(max(ends[other] - starts[note], 0) / max(shorter, LEGATO_SECONDS), 1)
                total, previous = max((total, previous), (totals[other] - OVERLAPPING * overlap, other))
        totals.append(total + value)
        before.append(previous)
        best.append(max(best[-1], (total + value, note)))
    path = [best[-1][1]]
    while path[-1] >= 0:
        path.append(before[path[-1]])
    return path[-2::-1]


def _told(song: Song, notes: Notes, is_line: Mask, odds: Scores) -> Mask:
    """The top lines of the tracks that are named as the melody, or else of the parts that best fit the lyrics."""
    parts = {part: (rows, notes.take(rows)) for part, rows in groups(notes["part"]).items()}
    has_tracks = np.ptp(notes["track"]) > 0
    chosen = [
        part for part, (_, own) in parts.items() if has_tracks and names_a_melody(song.track_name(own["track"][0]))
    ]
    lyrics = np.array([time for time, _ in song.events_of("lyrics", "text") if time > 0])
    if not chosen and len(lyrics):
        fits = {
            part: _share_sung(own, lyrics) for part, (_, own) in parts.items() if median(own["pitch"]) >= LOWEST_VOICE
        }
        sung = [part for part, fit in fits.items() if fit > max(SUNG, max(fits.values()) - 0.02)]
        chosen = sorted(sung, key=lambda part: odds[parts[part][0]].mean())[-1:]
    told = np.zeros(len(notes), bool)
    for rows, own in map(parts.__getitem__, chosen):
        told[rows] = is_line[rows] | on_top(own)
    return told


def _with_whole_phrases(odds: Scores, part: Indices, is_line: Mask, seconds: Times) -> Scores:
    """Favours one part at a time, which keeps the lead until another has clearly taken it."""
    parts, block = part.max() + 1, numbered((seconds / BLOCK).astype(int))
    if parts == 1:
        return odds
    chance, cell = 1 / (1 + np.exp(-np.clip(odds, -20, 20))), block * parts + part
    total = np.bincount(cell, chance, (block[-1] + 1) * parts).reshape(-1, parts)
    peak = np.zeros(total.size)
    np.maximum.at(peak, cell, chance.astype(float))
    leader = viterbi(np.minimum(total, 2 * peak.reshape(total.shape)), HANDOVER)
    # In the block of a handover, the old lead may finish its phrase before the new one comes in.
    leads, entries = leader[block] == part, np.full(len(leader), np.inf)
    np.minimum.at(entries, block[leads], seconds[leads])
    leads |= (leader[np.maximum(block - 1, 0)] == part) & (seconds < entries[block] - STRUCK_TOGETHER)
    # A single line is the tune or is not, by the phrase.
    for rows in groups(np.where(is_line, part + 1, 0)).values():
        if is_line[rows[0]]:
            sums = joined(0, np.cumsum(np.clip(odds[rows], -4, 4)))
            first, stop = (np.searchsorted(seconds[rows], seconds[rows] + reach) for reach in (-LONG_REST, LONG_REST))
            odds[rows] = (sums[stop] - sums[first]) / (stop - first)
    return odds + np.where(leads, LEADING * is_line, -LEADING * is_line)


def _share_sung(part: Notes, lyrics: Times) -> float:
    """Near 1 if the part has one note for each syllable."""
    onsets = np.count_nonzero(np.diff(part["start"]) > CHORD_SPREAD) + 1
    return float(near(lyrics, part["start"], 2 * CHORD_SPREAD).sum() / max(len(lyrics), onsets, 30))
