"""Finds a song's players, and which of them play music to arrange."""

import re
from dataclasses import replace

import numpy as np

from tuneit.midi.channels import takes_turns
from tuneit.music.array_tools import copied, distinct, numbered
from tuneit.music.arrays import Mask, Notes
from tuneit.music.general_midi import BASSES, CRASHES, GUITARS, HATS_AND_RIDES, KICKS, KITS, SNARES, UNPITCHED
from tuneit.music.skyline import share_in_chords
from tuneit.music.song import Song, groups

DRUM_NAME = re.compile(
    r"drum(s|set|kit)?\b|\bperc|\bkit\b|kick|snare|hi.?hat|cymbal|\btoms\b|tambourine|shaker|cowbell|conga|bongo|\bclaps?\b"
    r"|bat+eri[ae]|schlagzeug|\bdr(ms?)?\b(?!\.)",
    re.IGNORECASE,
)
PITCHED_NAME = re.compile(r"steel|organ|chrom|pitched|tuned|melod|piano|guitar|lead|timp|bass(?!.?dr)", re.IGNORECASE)
FEWEST_DRUM_NOTES = 16
LOWEST_KEY, LOWEST_CELLO = 21, 36
GHOST_VELOCITY = 1  # a karaoke guide may be hidden this way too


def find_parts(song: Song) -> Song:
    """A part is one program on one channel of one track, unless an instrument is spread over several channels."""
    notes = copied(song.notes)
    by_track = groups(notes["track"])
    has_band = len(distinct(notes["track"][~notes["drum"]])) > 1
    key = (notes["track"].astype(np.int64) << 28) + (notes["channel"] + 1 << 8)
    for track, rows in by_track.items():
        own = notes.take(rows)
        if own["channel"].min() == own["channel"].max():
            continue
        if not own["drum"].all() and len(distinct(own["program"])) == 1 and takes_turns(own):
            notes["drum"][rows], key[rows] = False, track << 28
            continue
        programs = groups(own["program"][~own["drum"]])
        for same in (rows[~own["drum"]][within] for within in programs.values()):
            if (has_band and len(programs) == 1) or _are_strings(notes.take(same)):
                key[same] = key[same].min()
    notes["part"] = numbered(key + np.where(notes["drum"], 128, notes["program"]))

    parts = groups(notes["part"])
    for rows in parts.values():
        part = notes.take(rows)
        if part["drum"][0]:
            continue
        track, program = int(part["track"][0]), int(part["program"][0])
        name = song.track_name(track) if len(parts) > 1 and len(rows) == len(by_track[track]) else ""
        if program in KITS and (_names_drums(name) or _plays_like_drums(part)):
            notes["drum"][rows] = True
        else:
            notes["unpitched"][rows] = program in UNPITCHED or _keyswitches(part)
        notes["muted"][rows] |= part["velocity"].max() <= GHOST_VELOCITY
    # A file that is silent throughout has lost its fader, not its music.
    notes["muted"] &= not notes["muted"][~notes["drum"]].all()
    return replace(song, notes=notes)


def _are_strings(notes: Notes) -> bool:
    """A guitar with one channel a string has single notes on neighbouring channels."""
    channels = groups(notes["channel"])
    is_fretted = notes["program"][0] in GUITARS or notes["program"][0] in BASSES
    if not is_fretted or len(channels) < 2 or max(channels) - min(channels) > 6:
        return False
    is_one_line = share_in_chords(notes) < 0.05 and np.mean(np.diff(notes["channel"]) != 0) > 0.1
    return bool(is_one_line or len(channels) > 3) and all(
        share_in_chords(notes[rows]) < 0.02 for rows in channels.values()
    )


def _names_drums(name: str) -> bool:
    name = re.sub(r"[_\d]", " ", name)
    return bool(DRUM_NAME.search(name)) and not PITCHED_NAME.search(name)


def _plays_like_drums(part: Notes) -> bool:
    """A few pitches of the kit, with a cymbal that keeps time over kick and snare."""
    counts = np.bincount(part["pitch"], minlength=128) / len(part)
    kick, snare, cymbal, crash = (counts[list(pitches)].sum() for pitches in (KICKS, SNARES, HATS_AND_RIDES, CRASHES))
    if (
        len(part) < FEWEST_DRUM_NOTES
        or kick + snare + cymbal + crash < 0.75
        or cymbal < 0.25
        or min(kick, snare) < 0.03
    ):
        return False
    # A bass line in D has these pitches too, but one at a time, and a left hand would move on to others.
    return share_in_chords(part) > 0.12 and bool(np.sort(counts)[-4:].sum() > 0.7)


def _keyswitches(part: Notes) -> Mask:
    """Notes far under the rest, where the instrument has none."""
    pitches = distinct(part["pitch"])
    for low, high in zip(pitches[-2::-1].tolist(), pitches[:0:-1].tolist(), strict=True):
        is_apart = high - low >= 5 if low < LOWEST_KEY else high - low >= 19 and low < LOWEST_CELLO
        if is_apart and np.mean(under := part["pitch"] <= low) <= 0.5:
            is_line = share_in_chords(part[~under]) < 0.1
            if low < LOWEST_KEY or (is_line and np.mean(part["end"][under] - part["start"][under]) <= 0.5):
                return under
    return np.zeros(len(part), bool)
