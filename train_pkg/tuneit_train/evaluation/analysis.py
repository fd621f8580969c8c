"""Measures a model's analysis against human labels, on files with everything hidden that would give it away."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from tuneit.analysis.analyse import analyse
from tuneit.analysis.harmony import chords_at
from tuneit.batch.workers import parallel_map
from tuneit.errors import UsageError
from tuneit.midi.read import parse_midi
from tuneit.midi.remapping import on_general_midi
from tuneit.midi.write import midi_bytes
from tuneit.music.arrays import Floats, Mask, Pitches
from tuneit.music.chords import Change
from tuneit.music.grid import beat_lengths, main_metre, metres
from tuneit.music.skyline import doubles, near
from tuneit.music.song import Song
from tuneit.runtime.model import Model
from tuneit_train.analysis.labels import Chorded, labelled_beats, labelled_chords, labelled_tune
from tuneit_train.analysis.melody import PLAYING
from tuneit_train.data.dataset import SPLITS
from tuneit_train.data.labelled import Labelled, Piece
from tuneit_train.evaluation.statistics import mean_with_interval

BEAT_TOLERANCE, NOTE_TOLERANCE = 0.07, 0.05  # seconds
RIGHT_FILES = ("nottingham", "classical", "piano")  # POP909-CL is not: its bars often start on the wrong beat


@dataclass(frozen=True)
class Case:
    """A song as the analysis gets it, and the truth: notes, chords, or beats and downbeats, in seconds."""

    song: Song
    melody: tuple[Floats, Pitches] | None = None
    chords: Chorded | None = None
    beats: tuple[Floats, Mask] | None = None


def melody_case(data: Labelled, piece: Piece, merged: bool) -> Case | None:
    song = data.song(piece)
    tune = labelled_tune(song, piece.collection)
    if not tune.any():
        return None
    truth, notes = (song.seconds(song.pitched["start"][tune]), song.pitched["pitch"][tune]), song.notes
    if merged:
        # One key serves a unison.
        notes = song.pitched[tune | ~doubles(song.pitched, tune, octaves=False)]
        notes["track"] = notes["channel"] = notes["program"] = 0
    hidden = replace(
        song,
        notes=notes,
        controls=song.controls[: 0 if merged else None],
        track_names={},
        events=song.events_of("set_tempo", "time_signature"),
    )
    return Case(parse_midi(midi_bytes(on_general_midi(hidden)), piece.name), melody=truth)


def chord_case(data: Labelled, piece: Piece) -> Case:
    labelled = labelled_chords(data, piece)
    return Case(labelled.song, chords=labelled)


def beat_case(data: Labelled, piece: Piece, lost: tuple[str, ...] = ()) -> Case | None:
    """With its signature `lost`, the music moves on by whole beats. With only its pickup, it starts at once."""
    song = data.song(piece)
    beats, is_downbeat = labelled_beats(data, piece, song)
    if lost:
        lengths = beat_lengths(*main_metre(metres(song), song.length))
        shift = lengths[0] * (1 + len(song.notes) % max(len(lengths) - 1, 1))
        if "signature" not in lost:
            shift = -song.notes["start"][0]
            if len(metres(song)) > 1 or shift % sum(lengths) == 0 or shift % 0.25:
                return None
        notes, controls, beats = song.notes.copy(), song.controls.copy(), beats + shift
        for rows, edge in ((notes, "start"), (notes, "end"), (notes, "held"), (controls, "time")):
            rows[edge] += shift
        kinds = ["set_tempo", *["time_signature"] * ("signature" not in lost)]
        events = [(time and max(time + shift, 0), message) for time, message in song.events_of(*kinds)]
        song = replace(song, notes=notes, controls=controls, events=events, length=song.length + shift)
    return Case(song, beats=(song.seconds(beats), is_downbeat))


# Each task's collections, how a piece becomes a case, and the measures that are reported.
ANALYSIS_TASKS: dict[str, tuple[tuple[str, ...], Callable[..., Case | None], tuple[str, ...]]] = {
    "melody, POP909 in one track": (("pop909",), partial(melody_case, merged=True), ("F1",)),
    "melody, voice merged into the piano": (("classical",), partial(melody_case, merged=True), ("F1",)),
    "melody, band": (("named-melody",), partial(melody_case, merged=False), ("F1",)),
    "chords, classical": (("classical",), chord_case, ("root", "quality and bass")),
    "chords, POP909-CL": (("pop909-cl",), chord_case, ("root", "quality and bass", "key")),
    "chords under a bare tune": (("nottingham",), chord_case, ("root",)),
    "right files": (RIGHT_FILES, beat_case, ("downbeats",)),
    "signature and pickup lost": (RIGHT_FILES, partial(beat_case, lost=("signature", "pickup")), ("downbeats",)),
    "pickup unmarked": (RIGHT_FILES, partial(beat_case, lost=("pickup",)), ("downbeats",)),
    "POP909 as published": (("pop909",), beat_case, ("downbeats",)),
    "ASAP performances": (("asap",), beat_case, ("beats", "downbeats")),
}


def evaluate_analysis(model: Model, data: Labelled, split: str, limit: int | None, jobs: int | None) -> dict[str, Any]:
    """For each task and measure, the mean over pieces with its 95% interval. `limit` is pieces a collection."""
    if split not in SPLITS:
        raise UsageError(f"unknown split '{split}': choose from {', '.join(SPLITS)}")
    report = {}
    for task, (_, _, measures) in ANALYSIS_TASKS.items():
        if rows := list(
            parallel_map(partial(measure, model=model.for_batch(False)), cases(data, task, split, limit), jobs)
        ):
            report[task] = {"pieces": len(rows)} | {
                name: mean_with_interval([np.array([row[name]]) for row in rows]) for name in measures
            }
    return report


def cases(data: Labelled, task: str, split: str, limit: int | None = None) -> Iterator[Case]:
    collections, make_case, _ = ANALYSIS_TASKS[task]
    pieces = (piece for collection in collections for piece in data.pieces(collection, split, limit))
    return filter(None, (make_case(data, piece) for piece in pieces))


def measure(case: Case, model: Model) -> dict[str, float]:
    analysis = analyse(case.song, model)
    song, grid = analysis.song, analysis.grid
    if case.melody:
        tune = song.pitched[analysis.is_melody]
        return {"F1": melody_f1(song.seconds(tune["start"]), tune["pitch"], *case.melody)}
    if case.chords:
        is_right = (
            float(analysis.key.tonic == case.chords.key.tonic and analysis.key.minor == case.chords.key.minor)
            if case.chords.key
            else np.nan
        )
        return chord_agreement(analysis.changes, case.chords.changes) | {"key": is_right}
    assert case.beats
    found, (truth, is_downbeat) = song.seconds(grid.times[:-1]), case.beats
    first, last = song.seconds(song.pitched["start"][[0, -1]])
    span = max(first, truth[0]) - BEAT_TOLERANCE, min(last, truth[-1]) + BEAT_TOLERANCE
    return {
        "beats": beat_f_measure(found, truth, *span),
        "downbeats": beat_f_measure(found[grid.position == 0], truth[is_downbeat], *span),
    }


def melody_f1(times: Floats, pitches: Pitches, true_times: Floats, true_pitches: Pitches) -> float:
    """Over the notes that start within PLAYING seconds of a labelled one."""
    counts = near(times, true_times, PLAYING)
    return _f_measure(
        np.sort((pitches * 1e5 + times)[counts]), np.sort(true_pitches * 1e5 + true_times), NOTE_TOLERANCE
    )


def beat_f_measure(found: Floats, truth: Floats, start: float, end: float) -> float:
    found, truth = (times[(times >= start) & (times <= end)] for times in (found, truth))
    return _f_measure(found, truth, BEAT_TOLERANCE)


def _f_measure(found: Floats, truth: Floats, tolerance: float) -> float:
    hits = min(near(found, truth, tolerance).sum(), near(truth, found, tolerance).sum())
    return float(2 * hits / max(len(found) + len(truth), 1))


def chord_agreement(found: list[Change], truth: list[Change]) -> dict[str, float]:
    """Shares of the labelled time, as in mir_eval's `root` and `tetrads_inv`."""
    edges = np.unique([change.time for change in (*found, *truth)])
    rows = [
        (length, bool(ours and ours.root == theirs.root), bool(ours and ours[:3] == theirs[:3]))
        for length, ours, theirs in zip(np.diff(edges), chords_at(found, edges), chords_at(truth, edges), strict=False)
        if theirs
    ]
    lengths, root, whole = np.array(rows, float).reshape(-1, 3).T
    return {
        name: float(lengths @ right / lengths.sum()) if rows else np.nan
        for name, right in (("root", root), ("quality and bass", whole))
    }
