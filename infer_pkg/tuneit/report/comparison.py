"""The page that compares two songs."""

from pathlib import Path
from typing import Any

import numpy as np

from tuneit.analysis.bars import find_grid
from tuneit.analysis.chart import require_notes
from tuneit.analysis.melody import find_melody
from tuneit.music.arrays import (
    Mask,
)
from tuneit.music.grid import Grid
from tuneit.music.measures import harmony_kept, notes_kept
from tuneit.music.piano_roll import PHRASE_BEATS, sixteenths
from tuneit.music.song import Song
from tuneit.report.assemble import HERE, assemble, playable
from tuneit.report.text import printable
from tuneit.runtime.classifier import played_phrases
from tuneit.runtime.model import Model


def comparison_page(songs: list[Song], model: Model) -> bytes:
    """`songs` is the original and the rewritten one."""
    for song in songs:
        require_notes(song)
    melodies = [find_melody(song)[0] for song in songs]
    # Songs on one time line share their bars, even where those were found by ear.
    timelines = [song.events_of("set_tempo", "time_signature") for song in songs]
    is_aligned = timelines[0] == timelines[1] and abs(songs[0].length - songs[1].length) < PHRASE_BEATS
    grids = [find_grid(songs[0])]
    grids.append(grids[0] if is_aligned else find_grid(songs[1]))
    before, after = (sixteenths(song.pitched) for song in songs)
    data = {
        "songs": [_describe(*parts, model) for parts in zip(songs, melodies, grids, strict=True)],
        "melodyKept": notes_kept(before[melodies[0]], after),
        "harmonyKept": harmony_kept(before, after),
    }
    return assemble(HERE / "compare.html", [HERE / "roll.js", HERE / "compare.js"], data)


def _describe(song: Song, melody: Mask, grid: Grid, model: Model) -> dict[str, Any]:
    is_melody = np.zeros(len(song.notes), int)
    is_melody[~song.notes["drum"]] = melody
    bars = np.unique(np.concatenate([[0], np.maximum(grid.times[:-1][grid.position == 0], 0), grid.times[-1:]]))
    genres, phrases = [], []
    if model.manifest.classifiers:
        classifier, (numbers, cut) = model.classifier(), played_phrases(song)
        edges = (numbers[:, None] + np.arange(2)) * float(PHRASE_BEATS)
        if grid.free_time:
            edges = np.interp(edges - grid.position[0], np.arange(len(grid.times)), grid.times)
        genres, odds = classifier.genres, classifier.probabilities(cut).astype(float)
        phrases = np.column_stack([song.seconds(edges), odds]).round(4).tolist()
    return {
        "name": printable(Path(song.name).name),
        "tracks": [printable(song.track_name(n) or f"track {n}") for n in np.unique(song.notes["track"]).tolist()],
        "notes": playable(song, song.notes) | {"melody": is_melody.tolist()},
        "bars": song.seconds(bars).round(4).tolist(),
        "genres": genres,
        "phrases": phrases,  # start, end, then a probability for each genre
    }
