import json
import subprocess
import sys
from itertools import accumulate

import mido
import pretty_midi
import pytest

import tuneit
from making import ODE, SAINTS, band, band_file, meta, tempo


def test_a_song_is_written_beside_its_input_with_a_summary(cli, song):
    result = cli("transfer", song, "--to", "Jazz").ok()
    output = song.with_name("mön sóng.jazz.mid")
    assert str(output) in result.out and "melody     Violin" in result.out and result.err == ""
    with output.open("rb") as file:
        after = pretty_midi.PrettyMIDI(file)
    assert [instrument.name for instrument in after.instruments] == ["Melody", "Accompaniment", "Bass", "Drums"]
    assert after.get_end_time() == pytest.approx(mido.MidiFile(ODE).length)
    assert song.read_bytes() == ODE.read_bytes()


@pytest.mark.parametrize(("path", "genre"), [(ODE, "jazz"), (ODE, "pop"), (SAINTS, "classical")])
def test_the_result_is_more_like_the_target(cli, tmp_path, path, genre):
    summary = json.loads(cli("transfer", path, "--to", genre, "-o", tmp_path / "out.mid", "--json").ok().out)
    assert summary["after"][summary["target"]] > summary["before"][summary["target"]] + 0.2
    assert summary["after"] == pytest.approx(
        tuneit.score(tmp_path / "out.mid", classifier="cnn").probabilities, abs=1e-3
    )


def test_seeds_are_repeatable_and_differ(cli, tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        cli("transfer", ODE, "--to", "pop", "--seed", seed, "-o", tmp_path / name).ok()
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes() != (tmp_path / "c").read_bytes()


def test_tempo_key_markers_and_lyrics_carry_over_byte_for_byte(cli, tmp_path):
    words = [
        (4, meta(0x05, "さくら".encode("shift_jis"))),
        (8, meta(0x06, "Refrão".encode())),
        (0, meta(0x59, b"\xfe\1")),
    ]
    (tmp_path / "in.kar").write_bytes(band_file(band(), extra=[*words, (16, tempo(90))]))
    assert "drums" in cli("transfer", tmp_path / "in.kar", "--to", "pop").ok().out
    before, after = (mido.MidiFile(tmp_path / name) for name in ("in.kar", "in.pop.mid"))
    timed = [
        [
            (tick, message.bytes())
            for tick, message in zip(accumulate(m.time for m in file.tracks[0]), file.tracks[0][:-1], strict=False)
        ]
        for file in (before, after)
    ]
    assert [event for event in timed[1] if event in timed[0]] == timed[0]
    assert after.length == pytest.approx(before.length)


def test_outputs_need_force_and_inputs_are_never_overwritten(cli, song, tmp_path):
    (tmp_path / "mine.mid").write_text("precious")
    cli("transfer", song, "--to", "pop", "-o", tmp_path / "mine.mid").fails(1, "mine.mid", "--force")
    assert (tmp_path / "mine.mid").read_text() == "precious"
    cli("transfer", song, "--to", "pop", "-o", tmp_path / "mine.mid", "--force").ok()
    (tmp_path / "link.mid").symlink_to(song)
    for same in (song, tmp_path / "link.mid"):
        cli("transfer", song, "--to", "pop", "-o", same, "--force").fails(1, "input")
    assert song.read_bytes() == ODE.read_bytes()


def test_bad_input_gets_one_line(cli, song, tmp_path):
    (tmp_path / "text.mid").write_text("hello")
    (tmp_path / "drums.mid").write_bytes(band_file({9: band()[9]}))
    for name, cause in (
        ("absent.mid", "no such file"),
        ("text.mid", "not a MIDI file"),
        ("drums.mid", "no pitched notes"),
    ):
        cli("transfer", tmp_path / name, "--to", "jazz").fails(1, name, cause)
    cli("transfer", song, "--to", "polka").fails(2, "polka", "jazz, pop, ragtime")
    cli("transfer", song, "--to", "pop", "--from", "polka").fails(2, "polka")
    cli("transfer", song, "--to", "pop", "--strength", "nan").fails(2, "strength")
    cli("transfer", song, "--to", "pop", "--melody-track", 9).fails(1, "track 9")
    cli("transfer", song, "--to", "pop", "--keep", "tuba").fails(1, "tuba")
    cli("transfer", song, "--to", "pop", "-o", song / "under-a-file.mid").fails(1, "cannot write")
    assert len(list(tmp_path.iterdir())) == 3


def imported_by(*arguments):
    finished = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "tuneit", *arguments], capture_output=True, text=True, check=True
    )
    return {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}


def test_help_is_light_and_a_transfer_needs_no_training_packages(song):
    assert {"numpy", "onnxruntime", "typer"} & imported_by("--help") == {"typer"}
    assert {"torch", "sklearn", "scipy", "pydantic", "multiprocessing", "numpy"} & imported_by(
        "transfer", song, "--to", "pop"
    ) == {"numpy"}


@pytest.mark.parametrize(("options", "code"), [(["--to", "jazz"], 0), (["--to", "jazz", "--keep", "9"], 1), ([], 2)])
def test_the_process_ends_with_its_code_and_all_its_output(song, options, code):
    done = subprocess.run([sys.executable, "-m", "tuneit", "transfer", song, *options], capture_output=True, text=True)
    assert done.returncode == code
    assert done.stderr.startswith("error: ") if code else "left out" in done.stdout.splitlines()[-1]
