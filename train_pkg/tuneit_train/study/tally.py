"""Listeners' answer files as the paper's tables 3 and 4."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats

from tuneit.cli.tables import markdown_table
from tuneit.errors import TuneitError
from tuneit.music.arrays import Ints, Mask
from tuneit_train.study.make import FORMAT_VERSION, KEY


def tally_study(study: Path, answers: list[Path]) -> str:
    key_file = study / KEY if study.is_dir() else study
    key = _read(key_file, {"format_version", "id", "choices", "ratings", "questions"}, "a study's key")
    if key["format_version"] > FORMAT_VERSION:
        raise TuneitError(f"{key_file}: study format {key['format_version']} needs a newer tuneit")
    files = [file for path in answers for file in (sorted(path.glob("*.json")) if path.is_dir() else [path])]
    # A listener who saved twice counts once, with the later answers.
    saves = sorted(_answers(file, key) for file in files if file.resolve() != key_file.resolve())
    by_listener = {listener: given for _, listener, given in saves}
    if not by_listener:
        raise TuneitError(f"{answers[0]}: no answer files found")
    given = np.array(list(by_listener.values()))
    groups: dict[tuple[str, str, str], list[int]] = {}
    for number, question in enumerate(key["questions"]):
        source, target = question["source"], question["target"]
        task = f"{source} to {target}" if target else f"real {source}"
        groups.setdefault((question["kind"], task, target or source), []).append(number)

    naming, rating = [], []
    for (kind, task, intended), columns in sorted(groups.items()):
        own = given[:, columns]
        if kind == "genre":
            naming.append(
                [task, *(int(np.sum(own == choice)) for choice in key["choices"]), *_accuracy(own == intended)]
            )
        else:
            rating.append([task, *(int(np.sum(own == value)) for value in key["ratings"]), *_average(own.astype(int))])
    return "\n\n".join(
        [
            f"{len(given)} listeners",
            markdown_table(["genre heard", *key["choices"], "accuracy, %", "95% interval"], naming),
            markdown_table(["melody kept", *key["ratings"], "average", "95% interval"], rating),
        ]
    )


def _read(path: Path, fields: set[str], what: str) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise TuneitError(f"{path}: {error.strerror}") from error
    except ValueError:
        content = None
    if not isinstance(content, dict) or not fields <= content.keys():
        raise TuneitError(f"{path}: not {what}")
    return content


def _answers(path: Path, key: dict[str, Any]) -> tuple[tuple[float, int, float], str, list[str]]:
    """When it was saved, by whom, and the answers."""
    content = _read(path, {"study", "listener", "answers"}, "an answer file")
    if content["study"] != key["id"]:
        raise TuneitError(f"{path}: answers to another study")
    allowed, given = (
        [key["choices" if q["kind"] == "genre" else "ratings"] for q in key["questions"]],
        content["answers"],
    )
    if not isinstance(given, list) or len(given) != len(allowed) or not all(map(list.__contains__, allowed, given)):
        raise TuneitError(f"{path}: its answers do not fit the study's questions")
    # Files from 0.1.0's page have no time, but browsers number a download that repeats a name.
    copy, saved = re.search(r"(?:\((\d+)\)|[- ](\d{1,3}))$", path.stem), content.get("saved")
    when = saved if isinstance(saved, int | float) else 0, int(copy[1] or copy[2]) if copy else 0, path.stat().st_mtime
    return when, str(content["listener"]), given


def _accuracy(right: Mask) -> list[str]:
    interval = stats.binomtest(int(right.sum()), right.size).proportion_ci(method="wilson")
    return [f"{100 * right.mean():.1f}", f"{100 * interval.low:.1f} to {100 * interval.high:.1f}"]


def _average(ratings: Ints) -> list[str]:
    """Student's interval over the listeners' own averages."""
    means = ratings.mean(axis=1)
    if len(means) < 2:
        return [f"{means.mean():.2f}", "needs two listeners"]
    reach = stats.t.ppf(0.975, len(means) - 1) * means.std(ddof=1) / np.sqrt(len(means))
    return [f"{means.mean():.2f}", f"{max(means.mean() - reach, 1):.2f} to {min(means.mean() + reach, 5):.2f}"]
