"""A batch takes an output for done only if it was made from this very song, with these very settings."""

import json
import os
import shutil
from dataclasses import fields

import pytest

import tuneit
from making import ODE, SAINTS, listing
from tuneit.batch.sources import read_midi
from tuneit.batch.stamp import transfer_stamp


@pytest.fixture
def album(tmp_path):
    (tmp_path / "album").mkdir()
    shutil.copy(ODE, tmp_path / "album/01.mid")
    return tmp_path / "album"


@pytest.fixture
def run(cli, album, tmp_path):
    return lambda *options: cli("transfer", album, "--to", "jazz", "-o", tmp_path / "out", *options)


def test_another_song_of_the_same_name_is_not_done_however_old_it_is(run, album, tmp_path):
    run().ok()
    first = (tmp_path / "out/01.mid").read_bytes()
    os.utime(shutil.copy(SAINTS, album / "01.mid"), (0, 0))
    run().fails(1, "01.mid", "another song")
    assert (tmp_path / "out/01.mid").read_bytes() == first


def test_the_same_song_is_done_however_new_it_is(run, album):
    run().ok()
    os.utime(album / "01.mid", (4e9, 4e9))
    assert json.loads(run("--json").ok().out)["skipped"]


def test_a_namesake_that_joins_later_gets_its_own_output(run, album, tmp_path):
    run().ok()
    shutil.copy(SAINTS, album / "01.kar")
    for skipped in ([False, True], [True, True]):
        assert [json.loads(line)["skipped"] for line in run("--json").ok().out.splitlines()] == skipped
    assert (tmp_path / "out/01-2.mid").read_bytes() == tuneit.rewrite(SAINTS, "jazz").to_bytes()


def test_every_setting_counts(model, run):
    changes = {"source": "pop", "strength": 0.5, "seed": 1, "melody_track": 2, "keep": "drums", "chart": "| C |"}
    changes |= {"style": "swing", "without": "bass", "like": ODE, "like_bars": "1-4"}
    changes |= {"reharmonise": 0, "intro": 2, "tempo": "keep", "transpose": 1, "quantise": True}
    assert changes.keys() == {field.name for field in fields(tuneit.Settings)}
    variants = [
        tuneit.Settings(),
        *(tuneit.Settings(**dict(list(changes.items())[: n + 1])) for n in range(len(changes))),
    ]
    assert len({transfer_stamp(read_midi(ODE), model, "jazz", settings) for settings in variants}) == len(variants)
    run().ok()
    run("--from", "pop").fails(1, "other settings")


@pytest.mark.parametrize(("option", "name"), [("--report", "01.html"), ("--audio", "01.wav")])
def test_a_page_or_wav_from_other_settings_is_not_current(run, tmp_path, option, name):
    if option == "--audio" and not shutil.which("fluidsynth"):
        pytest.skip("FluidSynth is not installed")
    run(option).ok()
    assert json.loads(run(option, "--json").ok().out)["also_wrote"] == []
    run("--seed", 1, "--force").ok()
    stale = run("--seed", 1, option)
    assert stale.code == 1 and f"{name}: already exists, made from" in stale.err
    (tmp_path / "out" / name).unlink()
    assert json.loads(run("--seed", 1, option, "--json").ok().out)["also_wrote"] == [str(tmp_path / "out" / name)]


def test_a_name_that_is_too_long_fails_alone(cli, album):
    shutil.copy(ODE, album / f"{'0' * 250}.mid")
    result = cli("transfer", album, album / ("x" * 300), "--to", "jazz")
    assert result.code == 1 and result.err.count("too long") == 2
    assert "01.jazz.mid" in listing(album)


def test_a_final_slash_names_a_folder(cli, tmp_path):
    cli("transfer", ODE, "--to", "pop", "-o", f"{tmp_path}/new/").ok()
    cli("compare", ODE, SAINTS, "-o", f"{tmp_path}/pages/").ok()
    cli("score", ODE, "-o", f"{tmp_path}/rows/").fails(1, "is a folder")
    assert listing(tmp_path) == ["new/ode-to-joy.mid", "pages/saints.html"]


def test_an_output_beside_its_input_is_no_input_for_another_folder_until_it_stands_alone(cli, run, album, tmp_path):
    cli("transfer", album, "--to", "pop").ok()
    run().ok()
    assert listing(tmp_path / "out") == ["01.mid"]
    (album / "01.mid").unlink()
    run().ok()
    assert listing(tmp_path / "out") == ["01.mid", "01.pop.mid"]
