"""Evaluates a model folder from MIDI file to MIDI file, beside real music and reference rows."""

from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np
from tqdm import tqdm

from tuneit.arranger.band import BandGenerator
from tuneit.arranger.settings import Settings
from tuneit.batch.workers import parallel_map
from tuneit.errors import UsageError
from tuneit.music.arrays import Features, Floats
from tuneit.runtime.genres import match_genre
from tuneit.runtime.model import Model
from tuneit_train.data.dataset import SPLITS, Dataset
from tuneit_train.evaluation.halves import other_half
from tuneit_train.evaluation.idiom import Observations, idiom
from tuneit_train.evaluation.observe import Observed, observe_real, observe_transfers
from tuneit_train.evaluation.statistics import (
    Gaussian,
    Moments,
    frechet_distances,
    mean_with_interval,
    resamples,
    with_interval,
)
from tuneit_train.evaluation.systems import ARRANGED, SYSTEMS

USUAL_SONGS = 200
FEWEST_OBSERVATIONS = 8  # for a song to have its own value of a measure
REAL = "real music"


def evaluate(
    model: Model,
    data: Dataset,
    judges: Model | None = None,
    split: str = "test",
    limit: int | None = None,
    systems: list[str] | None = None,
    settings: Settings | None = None,
    jobs: int | None = None,
    sources: list[str] | None = None,
    targets: list[str] | None = None,
) -> dict[str, Any]:
    """`judges` is the folder whose classifiers judge, by default the model's own. `limit` is songs a direction."""
    model, judges = model.for_batch(False), (judges or model).for_batch(False)
    systems = list(dict.fromkeys(["copy", *(systems or SYSTEMS)]))
    _check(judges, split, systems)
    known = data.genres_among(model.manifest.generators)
    sources, genres = ([match_genre(name, known) for name in own or known] for own in (sources, targets))
    real = {genre: _observe_real(data, genre, split, judges, jobs) for genre in genres}
    # Unseen real songs of the target genre show how much of the gap any sample of their size can close.
    other_split = "validation" if split == "test" else "test"
    unseen = {genre: _observe_real(data, genre, other_split, judges, jobs, limit) for genre in genres}
    report: dict[str, Any] = {"split": split, "real": {}, "directions": {}}
    for genre in genres:
        report["real"][genre] = _describe(real[genre], genre) | {"usual_texture": _usual_texture(real[genre])}
        report["real"][genre] |= {
            "usual_idiom": _usual_idiom(data, genre),
            "halves": _halves(model, data, genre, split, limit),
        }
    transfers: dict[str, dict[str, list[Observations]]] = defaultdict(lambda: defaultdict(list))
    for source in sources:
        if not (targets := [genre for genre in genres if genre != source]):
            continue
        work = partial(
            observe_transfers,
            model=model,
            judges=judges,
            targets=targets,
            systems=systems,
            settings=settings or Settings(),
        )
        results = parallel_map(work, data.songs(source, split, limit), jobs, chunk=1 if data.has_songs else 16)
        songs = list(
            tqdm(results, f"from {source}", len(data.entries(source, split, limit)), unit="song", disable=None)
        )
        for target in targets:
            rows = {system: [song[target, system] for song in songs] for system in systems}
            for system in set(systems) & set(ARRANGED):
                transfers[target][system] += [song.idiom for song in rows[system]]
            rows[REAL] = unseen[target][: len(songs)]
            report["directions"][f"{source} to {target}"] = _direction(rows, real[target], source, target, jobs)
    report["idiom"] = {
        target: {system: idiom_means(own[system]) for system in sorted(own)} for target, own in transfers.items()
    }
    return report


def _check(judges: Model, split: str, systems: list[str]) -> None:
    if split not in SPLITS:
        raise UsageError(f"unknown split '{split}': choose from {', '.join(SPLITS)}")
    if unknown := [name for name in systems if name not in SYSTEMS]:
        raise UsageError(f"unknown row '{unknown[0]}': choose from {', '.join(SYSTEMS)}")
    if "cnn" not in judges.manifest.classifiers:
        raise UsageError(f"{judges.folder}: has no CNN to judge with; export one with it, or give --judges")


def _observe_real(
    data: Dataset, genre: str, split: str, judges: Model, jobs: int | None, limit: int | None = None
) -> list[Observed]:
    music = ((data.phrases(entry), data.band(entry)) for entry in data.entries(genre, split, limit))
    return list(parallel_map(partial(observe_real, judges=judges), music, jobs, chunk=4 if data.has_songs else 64))


def _direction(
    rows: dict[str, list[Observed]], real: list[Observed], source: str, target: str, jobs: int | None
) -> dict[str, Any]:
    goal = Moments([song.features for song in real]).gaussian()
    features = ([song.features for song in songs] for songs in rows.values())
    gaps = dict(zip(rows, parallel_map(partial(_gaps, goal), features, jobs, chunk=1), strict=True))
    described = {}
    for system, songs in rows.items():
        # A transfer is resampled together with its inputs, and real music on its own.
        before = gaps["copy"][0] if system == REAL else gaps["copy"]
        row = _describe(songs, target) | {"gap_closed": with_interval(1 - gaps[system] / np.maximum(before, 1e-9))}
        if system != REAL and "mlp" in songs[0].verdicts:
            row["transfer_strength"] = _transfer_strength(rows["copy"], songs, source)
        described[system] = row
    return described


def _gaps(goal: Gaussian, features: list[Features]) -> Floats:
    return frechet_distances(goal, map(Moments(features).gaussian, resamples(len(features))))


def _transfer_strength(inputs: list[Observed], outputs: list[Observed], source: str) -> list[float] | None:
    """Brunner's: how many fewer phrases the classifier gives to the source genre after the transfer."""
    pairs = zip(inputs, outputs, strict=True)
    return mean_with_interval(
        [(old.verdicts["mlp"] == source) * 1.0 - (new.verdicts["mlp"] == source) for old, new in pairs]
    )


def _describe(songs: list[Observed], genre: str) -> dict[str, Any]:
    row: dict[str, Any] = {"songs": len(songs), "phrases": sum(len(song.features) for song in songs)}
    for name in sorted(songs[0].verdicts):
        row[name] = mean_with_interval([song.verdicts[name] == genre for song in songs])
    for name in songs[0].per_song:
        row[name] = mean_with_interval([np.array([song.per_song[name]]) for song in songs])
    row["texture"] = {
        name: round(float(np.concatenate([song.per_phrase[name] for song in songs]).mean()), 4)
        for name in songs[0].per_phrase
    }
    row["idiom"] = idiom_means([song.idiom for song in songs])
    return row


def _usual_texture(songs: list[Observed]) -> dict[str, list[float]]:
    """The range of each measure over the middle 80% of songs."""
    return {
        name: np.percentile([song.per_phrase[name].mean() for song in songs], [10, 90]).round(4).tolist()
        for name in songs[0].per_phrase
    }


def idiom_means(songs: list[Observations]) -> dict[str, list[float] | None]:
    names = dict.fromkeys(name for song in songs for name in song)
    return {name: mean_with_interval([song[name] * 1.0 for song in songs if name in song]) for name in names}


def _usual_idiom(data: Dataset, genre: str) -> dict[str, list[float]]:
    """The middle 80% of training songs, since a small genre holds out too few to give a range."""
    means = defaultdict(list)
    for name, values in (pair for _, song in data.bands(genre, "train", USUAL_SONGS) for pair in idiom(song).items()):
        if len(values) >= FEWEST_OBSERVATIONS:
            means[name].append(values.mean())
    return {name: np.percentile(own, [10, 90]).round(4).tolist() for name, own in means.items()}


def _halves(model: Model, data: Dataset, genre: str, split: str, limit: int | None) -> dict[str, list[float] | None]:
    if not isinstance(band := model.generator(genre), BandGenerator):
        return {}
    songs = (other_half(song, band) for _, song in data.bands(genre, split, limit))
    return idiom_means([{" ".join(key): hits for key, hits in song.items()} for song in songs])
