"""Builds the listening study of the paper's section 5.5: a page for listeners, and a key that stays behind."""

import secrets
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np

from tuneit.analysis.analyse import analyse
from tuneit.arranger.arranger import arrange
from tuneit.arranger.settings import Settings
from tuneit.batch.files import check_output, write_atomically
from tuneit.music.song import Song
from tuneit.report.assemble import assemble, playable
from tuneit.runtime.model import Model
from tuneit_train.data.dataset import Dataset
from tuneit_train.json_files import write_json

FORMAT_VERSION = 1
PAGE, KEY = "study.html", "key.json"
OTHER, RATINGS = "other", ["1", "2", "3", "4", "5"]
CLIP_SECONDS = 15
CLIP_VELOCITY = 80
HERE = Path(__file__).parent


def make_study(
    model: Model, data: Dataset, out: Path, clips: int = 2, pairs: int = 1, seed: int | None = None, force: bool = False
) -> tuple[Path, Path]:
    for name in (PAGE, KEY):
        check_output(out / name, [], force)
    rng, genres = np.random.default_rng(seed), data.genres_among(model.manifest.generators)
    songs = {genre: _draw_songs(data, genre, rng) for genre in genres}

    def question(kind: str, source: str, target: str | None) -> tuple[dict[str, Any], dict[str, Any]]:
        song = next(songs[source])
        starts = song.seconds(song.pitched["start"])
        start = float(rng.choice(starts[starts <= max(starts[-1] - CLIP_SECONDS, starts[0])]))
        heard = [song] if target is None or kind == "melody" else []
        if target:
            heard.append(arrange(analyse(song, model), model.generator(target), Settings()).song)
        key = {"kind": kind, "source": source, "target": target, "song": song.name, "start": round(start, 1)}
        return {"clips": [_clip(music, start) for music in heard]}, key

    directions = list(permutations(genres, 2))
    naming = [question("genre", *way) for way in [*directions, *((genre, None) for genre in genres)] * clips]
    rating = [question("melody", *way) for way in directions * pairs]
    questions = [part[index] for part in (naming, rating) for index in rng.permutation(len(part))]
    shared = {"id": secrets.token_hex(8), "choices": [*genres, OTHER], "ratings": RATINGS}
    shown = shared | {"seconds": CLIP_SECONDS, "questions": [page for page, _ in questions]}
    write_json(out / KEY, {"format_version": FORMAT_VERSION, **shared, "questions": [key for _, key in questions]})
    write_atomically(out / PAGE, assemble(HERE / "study.html", [HERE / "study.js"], shown))
    return out / PAGE, out / KEY


def _draw_songs(data: Dataset, genre: str, rng: np.random.Generator) -> Iterator[Song]:
    """Test songs at random, none twice until all have been heard."""
    entries = data.entries(genre, "test")
    while True:
        for index in rng.permutation(len(entries)):
            if len((song := data.song(entries[index])).pitched):
                yield song


def _clip(song: Song, start: float) -> dict[str, list[float]]:
    """All on one piano sound, at one loudness and without drums, so that only the notes tell the genre."""
    notes = song.pitched
    notes = notes[(song.seconds(notes["held"]) > start + 0.1) & (song.seconds(notes["start"]) < start + CLIP_SECONDS)]
    notes["program"] = 0
    if len(notes):
        notes["velocity"] = np.clip(notes["velocity"] * (CLIP_VELOCITY / notes["velocity"].mean()), 1, 127)
    return playable(song, notes, start)
