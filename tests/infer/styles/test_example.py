import io
import json

import numpy as np

import tuneit
from making import GREENSLEEVES, ODE, SAINTS, band, part, player, rock_beat, song_file
from tuneit.batch.sources import read_midi
from tuneit.midi.read import parse_midi

SKANK, TRESILLO = (0.5, 1.5, 2.5, 3.5), (0, 1.5, 3)


def example(*rhythms, kit=True):
    """Eight bars for each rhythm of an organ's chords, over a tresillo bass."""
    parts = band(bars=8 * len(rhythms))
    chords = [(a + t, a + t + 0.25, pitch) for a, _, pitch in parts[1] if a % 4 == 0 for t in rhythms[int(a) // 32]]
    bass = [(a + t, a + t + 1, pitch) for a, _, pitch in parts[2] if a % 4 == 0 for t in TRESILLO]
    players = [
        player("Melody", 0, parts[0], program=56),
        player("Organ", 1, chords, program=17),
        player("Bass", 2, bass, program=35),
    ]
    return song_file(*players, *[player("Kit", 9, rock_beat(8 * len(rhythms)))] * kit)


def places(song, name):
    counts = np.bincount(np.rint(part(song, name)["start"] * 2).astype(int) % 8)
    return tuple(np.flatnonzero(counts > counts.max() / 2) / 2)


def like(source, like, **options):
    return parse_midi(tuneit.rewrite(source, like=like, **options).to_bytes())


def test_the_song_gets_the_examples_instruments_rhythms_and_drums(cli, song, tmp_path):
    (tmp_path / "ska.mid").write_bytes(example(SKANK))
    summary = json.loads(cli("transfer", song, "--like", tmp_path / "ska.mid", "--json").ok().out)
    after = read_midi(summary["output"])
    assert summary["output"].endswith(".like-ska.mid") and summary["style"] == "like ska"
    assert [part(after, name)["program"][0] for name in ("Melody", "Accompaniment", "Bass")] == [56, 17, 35]
    assert (places(after, "Accompaniment"), places(after, "Bass")) == (SKANK, TRESILLO)
    assert {36, 38, 42} <= set(part(after, "Drums")["pitch"])
    # The example is in C, and the song in D.
    assert np.isin(part(after, "Accompaniment")["pitch"] % 12, [2, 4, 6, 7, 9, 11, 1]).mean() > 0.97
    assert not like(ODE, example(SKANK, kit=False)).notes["drum"].any()


def test_like_bars_chooses_the_passage():
    both = example(SKANK, (0, 1, 2, 3))
    assert places(like(ODE, both, like_bars="1-8"), "Accompaniment") == SKANK
    assert places(like(ODE, io.BytesIO(both), like_bars=(9, 16)), "Accompaniment") == (0, 1, 2, 3)


def test_an_example_in_four_plays_a_song_in_another_metre():
    bass = part(like(GREENSLEEVES, example(SKANK)), "Bass")
    assert np.isin(np.arange(1, 15) * 3, bass["start"]).all()


def test_an_example_with_nothing_to_learn_from_is_refused(cli, song, tmp_path):
    (tmp_path / "drums.mid").write_bytes(song_file(player("Kit", 9, rock_beat())))
    for bad in (GREENSLEEVES, tmp_path / "drums.mid", tmp_path / "absent.mid"):
        cli("transfer", song, "--like", bad).fails(2, bad.name)
    cli("transfer", song, "--like", SAINTS, "--like-bars", "90-99").fails(2, "saints.mid", "range")
    cli("transfer", song, "--like", SAINTS, "--to", "jazz").fails(2, "either")
    cli("transfer", song).fails(2, "--to")


def test_the_example_is_never_replaced_and_a_rerun_knows_it_by_content(cli, folder, tmp_path):
    model, out = tmp_path / "ska.mid", tmp_path / "out"
    model.write_bytes(example(SKANK))
    cli("transfer", ODE, "--like", model, "-o", model, "--force").fails(1, "ska.mid")
    assert model.read_bytes() == example(SKANK)
    assert [result.skipped for _ in range(2) for result in tuneit.transfer_many([ODE], folder=out, like=model)] == [
        False,
        True,
    ]
    model.write_bytes(example(TRESILLO))
    assert "other settings" in next(tuneit.transfer_many([ODE], folder=out, like=model)).error
