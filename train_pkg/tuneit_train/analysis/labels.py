"""Reads each collection's labels into one form."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from tuneit.analysis.melody import names_a_melody
from tuneit.music.arrays import Mask, Pitches, Times
from tuneit.music.chord_symbols import DEGREES, read_symbol
from tuneit.music.chords import QUALITIES, Change, Chord
from tuneit.music.grid import written_grid
from tuneit.music.keys import Key, pitch_class
from tuneit.music.skyline import on_top
from tuneit.music.song import Song, groups
from tuneit_train.data.labelled import Labelled, Piece

LEADER = re.compile(r"sopran|(violin[oie]?s?|vln?\.?)\W*(1|i)\b|(1st|first)\W*(violin|vln)", re.IGNORECASE)
LABEL_CHANNEL = 1  # POP909-CL writes its chords as notes there
HARTE = {quality.harte: number for number, quality in enumerate(QUALITIES)}
# A set of pitch classes takes the first of these qualities that fits, in root position if it can.
BY_NOTES = range(HARTE["sus2"] + 1)


@dataclass(frozen=True)
class Chorded:
    song: Song
    changes: list[Change]  # a chord of None has no label
    key: Key | None = None


def named_notes(song: Song, is_wanted: Callable[[str], object]) -> Mask:
    """Which pitched notes are on tracks with such a name."""
    return np.isin(song.pitched["track"], [track for track in song.track_names if is_wanted(song.track_name(track))])


def labelled_tune(song: Song, collection: str) -> Mask:
    """Which pitched notes the labels call the melody: the top line of each named track."""
    names: dict[str, Callable[[str], object]] = {
        "pop909": lambda name: name == "MELODY",
        "classical": lambda name: name.startswith("Voice"),
        "classic": LEADER.search,
        "nottingham": lambda _: True,
    }
    tune = named_notes(song, names.get(collection, names_a_melody))
    for rows in groups(np.where(tune, song.pitched["track"] + 1, 0)).values():
        tune[rows] &= on_top(song.pitched[rows])
    return tune


def labelled_chords(data: Labelled, piece: Piece) -> Chorded:
    song = data.song(piece)
    if piece.collection == "pop909-cl":
        labels = song.notes[song.notes["channel"] == LABEL_CHANNEL]
        ticks = np.rint(labels["start"] * song.ticks_per_beat).astype(int)
        spans = [
            (labels["start"][rows[0]], labels["end"][rows].max(), _from_notes(labels["pitch"][rows]))
            for rows in groups(ticks).values()
        ]
        keys = data.rows(replace(piece, name=piece.name.replace("pop/pop909-cl", "labelled/pop909")), ".key")
        key = Key.named(keys[0][2]) if len(keys) == 1 else None
        song = replace(song, notes=song.notes[song.notes["channel"] != LABEL_CHANNEL])
        return Chorded(replace(song, events=song.events_of("set_tempo", "time_signature")), _changes(spans), key)
    rows = data.rows(piece, ".lab")
    spans = [
        (float(song.quarters(float(a))), float(song.quarters(float(b))), _from_harte(label)) for a, b, label in rows
    ]
    # These pieces end on their tonic, nearly always.
    last = next((chord for _, _, chord in spans[::-1] if chord), None)
    return Chorded(song, _changes(spans), Key.of(last.root, last.quality == 1) if last and last.quality < 2 else None)


def chart_changes(data: Labelled, piece: Piece) -> tuple[list[Change], int]:
    """A jazz chart played through once, and its beats a bar."""
    chart, bars = json.loads(data.content(piece)), []
    for section in chart["Sections"]:
        main = section.get("MainSegment", {}).get("Chords", "").split("|")
        for ending in section.get("Endings") or [{}]:
            bars += main + ending.get("Chords", "").split("|")
    beats, changes = 3 if chart.get("TimeSignature") == "3/4" else 4, []
    for number, bar in enumerate(filter(None, bars)):
        symbols = re.sub(r"\(.*?\)", "", bar).split(",")
        changes += [
            Change(beats * number + float(np.ceil(beats * n / len(symbols))), read_symbol(text))
            for n, text in enumerate(symbols[:beats])
            if text
        ]
    return [
        *sorted(changes, key=lambda change: change.time),
        Change(beats * len(list(filter(None, bars))), None),
    ], beats


def labelled_beats(data: Labelled, piece: Piece, song: Song) -> tuple[Times, Mask]:
    """Beat times in quarter notes, and which are downbeats: from the labels, or else the time signatures."""
    if rows := data.rows(piece, ".beats"):
        seconds, is_downbeat = np.array(rows, float).T
        return song.quarters(seconds), is_downbeat > 0
    grid = written_grid(song)
    return grid.times[:-1], grid.position == 0


def _changes(spans: list[tuple[float, float, Chord | None]]) -> list[Change]:
    ends = {round(end, 2): None for _, end, _ in spans}
    starts = {round(start, 2): chord for start, _, chord in spans}
    return [Change(float(time), chord) for time, chord in sorted((ends | starts).items())]


def _from_harte(label: str) -> Chord | None:
    if not (match := re.fullmatch(r"(\w[#b]*):(\w+)(?:/(.+))?", label)) or match[2] not in HARTE:
        return None
    root, bass = pitch_class(match[1]), DEGREES.index((match[3] or "1").replace("bb7", "6"))
    return Chord(root, HARTE[match[2]], (root + bass) % 12)


def _from_notes(pitches: Pitches) -> Chord | None:
    classes, bass = set((pitches % 12).tolist()), int(pitches.min() % 12)
    fits = [
        Chord(root, quality, bass)
        for quality in BY_NOTES
        for root in classes
        if {(root + interval) % 12 for interval in QUALITIES[quality].intervals} == classes
    ]
    return min(fits, key=lambda chord: chord.root != bass, default=None)
