"""Whole processes, beside the paper's way of doing the same work."""

from pathlib import Path

import pytest

import tuneit

PAPERS_WAY = Path(__file__).with_name("papers_way.py")
MIDO_ALONE = """
import mido, multiprocessing, sys
def parse(path): mido.MidiFile(path)
with multiprocessing.get_context("fork").Pool() as pool: pool.map(parse, sys.argv[1:], 8)
"""


def transfer(process, benchmark, way, paths, folder, rounds=1):
    benchmark.group = "transfer, a three-minute song" if len(paths) == 1 else f"transfer, {len(paths)} songs"
    if way == "paper":
        process(PAPERS_WAY, "transfer", folder, *paths, rounds=rounds)
    else:
        process("-m", "tuneit", "transfer", *paths, "--to", "jazz", "-o", folder, "--force", rounds=rounds)


@pytest.mark.parametrize("way", ["paper", "tuneit"])
def test_transfer_one_song(process, benchmark, three_minute_song, tmp_path, way):
    transfer(process, benchmark, way, [three_minute_song], tmp_path, rounds=11)


@pytest.mark.parametrize("way", ["paper", "tuneit"])
@pytest.mark.parametrize("count", [30, 200])
def test_transfer_folder(process, benchmark, songs, tmp_path, count, way):
    transfer(process, benchmark, way, songs[:count], tmp_path)


@pytest.mark.parametrize("way", ["paper", "mido alone", "tuneit", "tuneit mlp"])
def test_score_folder(process, benchmark, songs, way):
    benchmark.group = f"score, {len(songs):,} songs"
    ours = ["-m", "tuneit", "score"]
    command = {"paper": [PAPERS_WAY, "score"], "mido alone": ["-c", MIDO_ALONE], "tuneit": ours}
    process(*command.get(way, [*ours, "--classifier", "mlp"]), *songs)


@pytest.mark.parametrize("way", ["tuneit"])
def test_help(process, benchmark, way):
    benchmark.group = "--help"
    process("-m", "tuneit", "--help", rounds=5)


@pytest.mark.parametrize("feature", ["--to", "--like", "--chart", "--report", "--audio", "chart", "score", "audition"])
def test_feature(process, benchmark, songs, song, tmp_path, feature):
    is_option = feature.startswith("--")
    benchmark.group, benchmark.extra_info["way"] = f"tuneit {'transfer ' * is_option}{feature}", song.stem
    (tmp_path / "chart.txt").write_text(str(tuneit.chart(song)), "utf-8")
    values = {"--to": ["jazz"], "--like": [songs[0]], "--chart": [tmp_path / "chart.txt", "--to", "jazz"]}
    command = ["transfer", song, feature, *values.get(feature, ["--to", "jazz"])] if is_option else [feature, song]
    process("-m", "tuneit", *command, "-o", tmp_path / "out", "--force", rounds=1 if feature == "--audio" else 3)
