import csv
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tuneit
from making import (
    GREENSLEEVES,
    ODE,
    SAINTS,
    SCALE,
    band_file,
    line,
    meta,
    ode,
    player,
    rock_beat,
    song_file,
    tempo,
)
from tuneit.midi.read import parse_midi

THREE = ["classic", "jazz", "pop"]
EIGHT = ["classic", "country", "dance", "funk", "jazz", "pop", "ragtime", "rock"]
FACTS = ["duration", "tempo", "metre", "key"]


@pytest.fixture
def row_for(cli, tmp_path):
    def score(content, *options):
        (tmp_path / "song.mid").write_bytes(content)
        return json.loads(cli("score", tmp_path / "song.mid", "--format", "jsonl", *options).out)

    return score


def riff(bars=16, start=0):
    """Power chords in eighths, and their roots an octave lower."""
    roots = [(start + n / 2, start + n / 2 + 0.5, (40, 40, 43, 45)[n // 8 % 4]) for n in range(8 * bars)]
    return roots + [(a, b, pitch + 7) for a, b, pitch in roots], [(a, b, pitch - 12) for a, b, pitch in roots]


def rock_band(guitar=30, bass=34, drums=None):
    chords, roots = riff()
    kit = player("", 9, rock_beat() if drums is None else drums)
    return song_file(player("", 0, chords, program=guitar), player("", 1, roots, program=bass), kit)


def test_a_bad_file_is_a_row_and_the_rest_goes_on_in_order(cli, folder):
    result = cli("score", folder, "--format", "jsonl", "--jobs", 2)
    rows = [json.loads(line) for line in result.out.splitlines()]
    result.fails(1, "bad.mid")
    assert [Path(row["path"]).name for row in rows] == ["a.kar", "a.mid", "b.MIDI", "bad.mid", "a.rmi"]
    assert rows[3] == {"path": str(folder / "bad.mid"), "error": "not a MIDI file"} | dict.fromkeys(
        ["genre", *EIGHT, "other", *FACTS]
    )
    assert sum(rows[0][genre] for genre in [*EIGHT, "other"]) == pytest.approx(1, abs=1e-3)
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
    cli("score", ODE, "--classifier", "oracle").fails(2, "ensemble, cnn, mlp")


def test_the_default_hears_instruments_and_drums_and_the_judge_does_not(row_for, model):
    four_on_the_floor = [(n / 2, n / 2 + 0.1, (36, 46)[n % 2]) for n in range(128)]
    rock, synths, disco = rock_band(), rock_band(81, 38), rock_band(81, 38, four_on_the_floor)
    assert (row_for(rock)["genre"], row_for(disco)["genre"]) == ("rock", "dance")
    assert row_for(rock)["dance"] + 0.05 < row_for(synths)["dance"] < row_for(disco)["dance"] - 0.05
    by_cnn = tuneit.score(rock, model=model, classifier="cnn").probabilities
    assert list(by_cnn) == EIGHT
    for song in (rock, disco):
        assert model.genre_of(parse_midi(song)) == pytest.approx(by_cnn, abs=2e-4)


def noises():
    rng = np.random.default_rng(0)
    starts = np.sort(rng.uniform(0, 64, 300))
    return {
        "random notes": {0: [(start, start + rng.uniform(0.1, 1), int(rng.integers(30, 96))) for start in starts]},
        "a scale": {0: line([(pitch, 0.5) for pitch in (SCALE + SCALE[-2:0:-1]) * 8])},
        "one note": {0: line([(60, 1)] * 64)},
        "drums alone": {9: rock_beat()},
    }


@pytest.mark.parametrize("kind", noises())
def test_noise_is_other(row_for, kind):
    row = row_for(band_file(noises()[kind]))
    assert (row["genre"], row["error"]) == ("other", None)


def test_a_song_with_nothing_to_judge_is_an_error(row_for):
    drums = band_file({9: rock_beat()})
    for row in (row_for(band_file({})), row_for(drums, "--classifier", "cnn"), row_for(drums, "--genres", "jazz,pop")):
        assert (row["genre"], row["error"]) == (None, "has no pitched notes")


@pytest.mark.parametrize("classifier", ["ensemble", "cnn"])
def test_genres_restricts_the_choice_and_the_columns(row_for, classifier):
    assert row_for(rock_band(), "--classifier", classifier)["genre"] not in THREE
    row = row_for(rock_band(), "--classifier", classifier, "--genres", "pop, Classical,jazz,pop")
    assert list(row) == ["path", "genre", "pop", "classic", "jazz", "error", *FACTS]
    assert row["genre"] == max(THREE, key=row.get)
    assert sum(map(row.get, THREE)) == pytest.approx(1, abs=1e-3)


def test_genres_reaches_stdin_and_the_api(cli, model):
    command = [sys.executable, "-m", "tuneit", "score", "-", "--format", "jsonl", "--genres", "classic,jazz,pop"]
    row = json.loads(subprocess.check_output(command, input=SAINTS.read_bytes()))
    for result in (tuneit.score(SAINTS, genres=THREE), *tuneit.score_many(SAINTS, genres="classic,jazz,pop")):
        assert result.probabilities == pytest.approx({genre: row[genre] for genre in THREE}, abs=2e-4)
    assert tuneit.score(band_file({9: rock_beat()}), model=model, genres=["rock", "other"]).genre == "other"
    cli("score", ODE, "--genres", "jazz,polka").fails(2, "polka", "ragtime")
    cli("score", ODE, "--genres", ",").fails(2, "no genres")


@pytest.mark.parametrize("genres", [None, [*THREE, "rock"]])
def test_phrases_follow_a_medley_and_average_to_the_song(model, genres):
    chords, roots = riff(48, start=208)
    piano = [(64 * n + a, 64 * n + b, pitch) for n in range(3) for notes in ode().values() for a, b, pitch in notes]
    drums = [(208 + a, 208 + b, pitch) for a, b, pitch in rock_beat(48)]
    guitars = player("", 1, chords, program=30), player("", 2, roots, program=34)
    result = tuneit.score(song_file(player("", 0, piano), *guitars, player("", 9, drums)), model=model, genres=genres)
    assert list(result.phrases) == [*range(12), *range(13, 25)]
    assert result.phrases[11]["rock"] < 0.4 < 0.6 < result.phrases[13]["rock"]
    for genre, value in result.probabilities.items():
        assert np.mean([odds[genre] for odds in result.phrases.values()]) == pytest.approx(value, abs=1e-3)


def test_rows_end_with_duration_tempo_metre_and_key(cli, row_for):
    def facts(*parts, **options):
        return list(map(row_for(band_file(*parts, **options)).get, FACTS))

    in_d = {channel: [(a, b, pitch + 2) for a, b, pitch in notes] for channel, notes in ode().items()}
    assert facts(in_d, bpm=96) == [40.0, 96, "4/4", "D major"]
    count_in = [(0, meta(0x58, bytes([1, 2, 24, 8]))), (1, meta(0x58, bytes([6, 3, 24, 8]))), (1, tempo(90))]
    assert facts(ode(), bpm=60, extra=count_in) == [43.0, 60, "6/8", "C major"]
    assert facts({9: rock_beat()}, bpm=120) == [31.9, 120, "4/4", None]
    assert facts(noises()["random notes"])[1:3] == [None, None]

    header, row = csv.reader(io.StringIO(cli("score", GREENSLEEVES, "--format", "csv").ok().out))
    chart = tuneit.chart(GREENSLEEVES)
    assert header == ["path", "genre", *EIGHT, "other", "error", *FACTS]
    assert row[-3:] == [str(chart.tempo), chart.metre, chart.key]
    minutes, seconds = divmod(round(float(row[-4])), 60)
    assert cli("score", GREENSLEEVES).out.splitlines()[1].split()[10:13] == [f"{minutes}:{seconds:02}", *row[-3:-1]]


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
