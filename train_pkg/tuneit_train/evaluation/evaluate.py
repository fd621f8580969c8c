"""Evaluates a model folder from MIDI file to MIDI file, beside real music and reference rows."""

from functools import partial
from typing import Any

import numpy as np
from tqdm import tqdm

from tuneit.arrange.arranger import Settings
from tuneit.errors import UsageError
from tuneit.models import Model
from tuneit.song import Array
from tuneit.workers import parallel_map
from tuneit_train.data.dataset import SPLITS, Dataset
from tuneit_train.evaluation.observe import Observed, observe_phrases, observe_transfers
from tuneit_train.evaluation.statistics import Moments, frechet_distance, mean_with_interval, with_interval
from tuneit_train.evaluation.systems import SYSTEMS

METRES = ("4/4", "3/4", "6/8")


def evaluate(
    model: Model,
    data: Dataset,
    judges: Model | None = None,
    split: str = "test",
    limit: int | None = None,
    systems: list[str] | None = None,
    settings: Settings | None = None,
    jobs: int | None = None,
) -> dict[str, Any]:
    """`judges` is the folder whose classifiers judge, by default the model's own. `limit` is songs a direction."""
    model, judges = model.for_batch(False), (judges or model).for_batch(False)
    systems = list(dict.fromkeys(["copy", *(systems or SYSTEMS)]))
    _check(judges, split, systems)
    genres = data.genres_among(model.manifest.generators)
    real = {genre: _observe_real(data, genre, split, judges) for genre in genres}
    report: dict[str, Any] = {"split": split, "real": {}, "directions": {}}
    for genre in genres:
        report["real"][genre] = _describe(real[genre], genre) | {"usual_texture": _usual_texture(real[genre])}
    for source in genres:
        targets = [genre for genre in genres if genre != source]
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
            # Unseen real songs of the target genre show how much of the gap any sample of this size can close.
            rows["real music"] = _observe_real(
                data, target, "validation" if split == "test" else "test", judges, len(songs)
            )
            report["directions"][f"{source} to {target}"] = {
                system: _describe(seen, target) | _against_input(seen, rows["copy"], real[target], source, system)
                for system, seen in rows.items()
            }
    return report


def _check(judges: Model, split: str, systems: list[str]) -> None:
    if split not in SPLITS:
        raise UsageError(f"unknown split '{split}': choose from {', '.join(SPLITS)}")
    if unknown := [name for name in systems if name not in SYSTEMS]:
        raise UsageError(f"unknown row '{unknown[0]}': choose from {', '.join(SYSTEMS)}")
    if "cnn" not in judges.manifest.classifiers:
        raise UsageError(f"{judges.folder}: has no CNN to judge with; export one with it, or give --judges")


def _observe_real(data: Dataset, genre: str, split: str, judges: Model, limit: int | None = None) -> list[Observed]:
    return [observe_phrases(data.phrases(entry), judges) for entry in data.entries(genre, split, limit)]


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
    by_metre = {metre: [song.per_song for song in songs if song.metre == metre] for metre in METRES}
    row["by_metre"] = {
        metre: {"songs": len(own)}
        | {name: round(float(np.mean([s[name] for s in own])), 4) for name in ("harmony_kept", "melody_kept")}
        for metre, own in by_metre.items()
        if own
    }
    return row


def _usual_texture(songs: list[Observed]) -> dict[str, list[float]]:
    """The range of each measure over the middle 80% of songs."""
    return {
        name: np.percentile([song.per_phrase[name].mean() for song in songs], [10, 90]).round(4).tolist()
        for name in songs[0].per_phrase
    }


def _against_input(
    songs: list[Observed], inputs: list[Observed], real: list[Observed], source: str, system: str
) -> dict[str, Any]:
    outputs, originals, aim = (Moments([song.features for song in group]) for group in (songs, inputs, real))
    goal, paired = aim.gaussian(), system != "real music"

    def gap_closed(weights: Array) -> float:
        before = frechet_distance(goal, originals.gaussian(weights if paired else None))
        return 1 - frechet_distance(goal, outputs.gaussian(weights)) / max(before, 1e-9)

    row = {"gap_closed": with_interval(gap_closed, len(songs))}
    if paired and "mlp" in songs[0].verdicts:
        # Brunner's strength: how many fewer phrases the classifier gives to the source genre after the transfer.
        lost = [
            (old.verdicts["mlp"] == source) * 1.0 - (new.verdicts["mlp"] == source)
            for old, new in zip(inputs, songs, strict=True)
        ]
        row["transfer_strength"] = mean_with_interval(lost) or []
    return row
