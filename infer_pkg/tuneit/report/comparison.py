"""The page that compares two songs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tuneit.analysis.analyse import Analysis, analyse
from tuneit.music.array_tools import is_in
from tuneit.music.arrays import Mask, Notes
from tuneit.music.measures import harmony_kept, notes_kept
from tuneit.music.piano_roll import PHRASE_BEATS, sixteenths
from tuneit.music.song import Song
from tuneit.report.assemble import HERE, assemble
from tuneit.report.song_data import our_melody, song_data
from tuneit.runtime.classifier import played_phrases
from tuneit.runtime.model import Model

FARTHEST_MOVE = 0.3  # in quarter notes, by a change of feel


def comparison_page(songs: list[Song], model: Model, target: str | None, melody_from: Sequence[str | int]) -> bytes:
    """`songs` is the original and the rewritten one, and `target` the genre, if a transfer made the second."""
    second = analyse(songs[1], model)
    played = our_melody(second.song) if target else None
    first = analyse(songs[0], model, melody_from)
    if played is not None:
        melodies = [_same_notes(first.song.pitched, second.song.pitched[played], first.is_melody), played]
    elif target:
        melodies = [
            first.is_melody,
            _same_notes(second.song.pitched, first.song.pitched[first.is_melody], second.is_melody),
        ]
    else:
        melodies = [first.is_melody, second.is_melody]
    # Songs on one time line share their bars, even where those were found by ear.
    tempos = [song.events_of("set_tempo") for song in songs]
    is_aligned = tempos[0] == tempos[1] and abs(songs[0].length - songs[1].length) < PHRASE_BEATS
    shared = second.grid if target and not (first.grid.free_time or second.grid.free_time) else first.grid
    before, after = sixteenths(first.song.pitched), sixteenths(second.song.pitched)
    sides = "original", f"rewritten as {target}" if target else "other version"
    data = {
        "songs": [
            song_data(own.song, melody, own, (shared if is_aligned else own.grid).numbered_bars, side)
            | _genres(own, model)
            for own, melody, side in zip((first, second), melodies, sides, strict=True)
        ],
        "firstBar": 1,
        "loops": False,
        "melodyKept": notes_kept(before[melodies[0]], after) if melodies[0].any() and not target else None,
        "harmonyKept": harmony_kept(before, after),
    }
    return assemble(HERE / "compare.html", [HERE / "roll.js", HERE / "transport.js", HERE / "compare.js"], data)


def _same_notes(notes: Notes, tune: Notes, likely: Mask) -> Mask:
    """For each note of `tune`, the nearest of `notes` at its pitch. Of unisons, it is the `likely` one."""
    span = max(notes["start"].max(), tune["start"].max(initial=0)) + 10
    ours, theirs = (own["pitch"] * span + own["start"] for own in (notes, tune))
    order = np.argsort(ours, kind="stable")
    rows = order[np.clip(np.searchsorted(ours[order], theirs)[:, None] + np.arange(-8, 8), 0, len(notes) - 1)]
    distance = np.abs(ours[rows] - theirs[:, None])
    support = np.bincount(notes["part"][rows[distance < FARTHEST_MOVE]], minlength=notes["part"].max() + 1)
    cost = distance - 0.1 * (support / max(support.max(), 1))[notes["part"][rows]] - 0.05 * likely[rows]
    best = np.arange(len(tune)), cost.argmin(axis=1)
    return is_in(np.arange(len(notes)), rows[best][distance[best] < FARTHEST_MOVE])


def _genres(analysis: Analysis, model: Model) -> dict[str, Any]:
    """Each phrase is its start, its end, and a probability for each genre."""
    if not (classifier := model.judge()):
        return {"genres": [], "phrases": []}
    song, grid = analysis.song, analysis.grid
    numbers, cut = played_phrases(song, model)
    edges = (numbers[:, None] + np.arange(2)) * float(PHRASE_BEATS)
    if grid.free_time:
        edges = np.interp(edges - grid.position[0], np.arange(len(grid.times)), grid.times)
    odds = classifier.probabilities(cut).astype(float)
    return {"genres": classifier.genres, "phrases": np.column_stack([song.seconds(edges), odds]).round(4).tolist()}
