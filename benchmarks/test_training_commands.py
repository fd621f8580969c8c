"""Preparing data, adding a genre and evaluating a model, as whole processes, on little and on much."""

import shutil
from pathlib import Path

import pytest

from tuneit.runtime.model import SHIPPED
from tuneit_train.data.prepare import prepare

GENRES = ("classic", "jazz")
ADD_A_GENRE = """
import subprocess, sys
for command in ("prepare . --out data", "cyclegan --data data --out run", "export run shipped --out model"):
    subprocess.run([sys.executable, "-m", "tuneit_train", *command.split()], cwd=sys.argv[1], check=True)
"""


def corpus(songs, folder):
    """Which genre a song is filed under makes no difference to the work."""
    for number, path in enumerate(songs):
        (folder / GENRES[number % 2]).mkdir(exist_ok=True)
        shutil.copy(path, folder / GENRES[number % 2] / f"{number} {Path(path).name}")
    return folder


@pytest.mark.parametrize("count", [30, 1000])
def test_prepare(process, benchmark, songs, tmp_path, count):
    benchmark.group, benchmark.extra_info["way"] = "prepare", f"{count:,} songs"
    process("-m", "tuneit_train", "prepare", corpus(songs[:count], tmp_path), "--out", tmp_path / "data")


@pytest.fixture(scope="module")
def data(songs, tmp_path_factory):
    folder = corpus(songs[:100], tmp_path_factory.mktemp("evaluation"))
    prepare(folder, folder)
    return folder


@pytest.mark.parametrize("count", [3, 30])
def test_evaluate(process, benchmark, data, count):
    benchmark.group, benchmark.extra_info["way"] = "evaluate, two directions", f"{count} songs each"
    process("-m", "tuneit_train", "evaluate", SHIPPED, "--data", data, "--split", "train", "--limit", count)


@pytest.mark.parametrize("count", [40, 400])
def test_add_a_genre(process, benchmark, songs, tmp_path, count):
    benchmark.group, benchmark.extra_info["way"] = "adding a genre", f"{count} songs"
    (tmp_path / "mine").mkdir()
    for number, path in enumerate(songs[:count]):
        shutil.copy(path, tmp_path / "mine" / f"{number} {Path(path).name}")
    process("-c", ADD_A_GENRE, tmp_path)
