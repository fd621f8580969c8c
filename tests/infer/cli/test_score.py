import csv
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from making import GREENSLEEVES, ODE, SAINTS, band, band_file


def test_a_bad_file_is_a_row_and_the_rest_goes_on_in_order(cli, folder):
    result = cli("score", folder, "--format", "jsonl", "--jobs", 2)
    rows = [json.loads(line) for line in result.out.splitlines()]
    result.fails(1, "bad.mid")
    assert [Path(row["path"]).name for row in rows] == ["a.kar", "a.mid", "b.MIDI", "bad.mid", "a.rmi"]
    assert rows[3] == {"path": str(folder / "bad.mid"), "error": "not a MIDI file"} | dict.fromkeys(
        ["genre", "classic", "jazz", "pop"]
    )
    assert sum(rows[0][genre] for genre in ("classic", "jazz", "pop")) == pytest.approx(1, abs=1e-3)
    assert result.out == cli("score", folder, "--format", "jsonl", "--jobs", 1).out


def test_the_examples_get_their_genres(cli):
    assert [line.split()[0] for line in cli("score", GREENSLEEVES, SAINTS).ok().out.splitlines()] == [
        "genre",
        "classic",
        "jazz",
    ]


def test_phrases_and_the_mlp_go_to_a_csv_file(cli, tmp_path):
    cli("score", ODE, "--phrases", "--classifier", "mlp", "-o", tmp_path / "out.csv").ok()
    assert [row["phrase"] for row in csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text()))] == [
        "1",
        "2",
        "3",
        "4",
    ]
    cli("score", ODE, "-o", tmp_path / "out.csv").fails(1, "--force")
    cli("score", ODE, "--classifier", "oracle").fails(2, "cnn, mlp")


def test_drums_alone_get_no_genre(cli, tmp_path):
    (tmp_path / "drums.mid").write_bytes(band_file({9: band()[9]}))
    assert json.loads(cli("score", tmp_path, "--format", "jsonl").out)["genre"] is None


def test_file_names_stay_text(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["=SUM(A1).mid", "[red]\x1b[2Jx.mid"]
    for name in names:
        shutil.copy(ODE, name)
    assert cli("score", names[0], "--format", "csv").out.splitlines()[1].startswith("./=SUM(A1).mid,")
    for result in (cli("score", names[1]), cli("transfer", names[1], "--to", "pop"), cli("info", names[1])):
        assert "[red]\\x1b[2Jx" in result.out and "\x1b" not in result.out


def test_piped_rows_are_utf8_whatever_the_locale(tmp_path):
    song = shutil.copy(ODE, tmp_path / "さくら é.mid")
    command = [sys.executable, "-m", "tuneit", "score", song, "--format", "csv"]
    assert song.name in subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}).decode()
