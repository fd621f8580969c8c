"""However a program lays its players out over ports, tracks and channels, they are the same players."""

import json

import numpy as np
import pytest

import tuneit
from making import (
    TUNE,
    accompanists,
    control,
    keys,
    line,
    meta,
    midi,
    ode,
    parameter,
    part,
    player,
    rewritten,
    rock_beat,
    rows,
    song_file,
    tempo,
    track,
    trio,
    tune_of,
)
from tuneit.midi.read import parse_midi

PAD = [(start, end, pitch + 24) for start, end, pitch in ode()[1]]
PORT_2 = meta(0x21, b"\1")
GS_DRUMS_ON_1 = b"\xf0\x0a\x41\x10\x42\x12\x40\x11\x15\x02\x18\xf7"


def on_one_channel(*more, lead="Lead"):
    parts = ode()
    return song_file(
        player(lead, 0, parts[0], velocity=100), player("Chords", 0, parts[1]), player("Bass", 0, parts[2]), *more
    )


def spread(notes, channel_of):
    return [event for n, note in enumerate(notes) for event in keys([note], channel_of(n, note[2]), 96)]


def strings():
    programs = [(0, bytes([0xC0 | channel, 25])) for channel in range(3, 9)]
    return programs + spread(ode()[0], lambda _, pitch: 3 + (pitch < 76) + (pitch < 71))


def mpe(*setup):
    return song_file([*setup, *spread(ode()[0], lambda n, _: 1 + n % 15)])


SAME_TUNE = {
    "clean": trio(),
    "legato": song_file(player("Flute", 0, [(a, b + 0.125, p) for a, b, p in ode()[0]], program=73), *accompanists()),
    "one channel, named": on_one_channel(player("Pad", 0, PAD, velocity=50), lead="Melody"),
    "one channel, unnamed": on_one_channel(player("Pad", 0, PAD, velocity=50)),
    "two ports": trio(player("Harp", 0, PAD, PORT_2, program=46, velocity=50)),
    "drums on another port": trio(player("", 0, rock_beat(), PORT_2, GS_DRUMS_ON_1)),
    "guitar strings": song_file(strings(), *accompanists()),
    "guitar strings, type 0": midi(
        track([(0, tempo(110)), *strings(), *(e for own in accompanists() for e in own if e[1][0] < 0xF0)]),
        kind=0,
        division=480,
    ),
    "MPE": mpe(*parameter(0, 6, 15)),
    "MPE, undeclared": mpe(),
    "keyswitches": song_file(
        player("Violin", 0, ode()[0] + [(4 * n, 4 * n + 0.1, 13 + n % 2) for n in range(16)], program=40),
        *accompanists(),
    ),
    "a woodblock": trio(
        player("", 3, [(n / 2, n / 2 + 0.2, 84 + n % 5) for n in range(128)], program=115, velocity=120)
    ),
    "38400 ticks a beat": trio(division=38400),
    "55440 ticks a beat": trio(division=55440),
}


@pytest.mark.parametrize("kind", SAME_TUNE)
def test_the_melody_is_the_tune_and_nothing_else_sounds_through(kind):
    after = rewritten(SAME_TUNE[kind])
    assert part(after, "Melody")["pitch"].tolist() == TUNE
    assert sorted(after.track_names.values()) == ["Accompaniment", "Bass", "Melody"]
    assert after.seconds(part(after, "Melody")["start"][-1]) == pytest.approx(62 * 60 / 110, abs=0.01)
    assert parse_midi(SAME_TUNE[kind]).notes["drum"].any() == ("drums" in kind)


@pytest.mark.parametrize("kind", ["two ports", "MPE", "keyswitches"])
def test_at_strength_0_each_instrument_sounds_as_it_did(kind):
    before, after = parse_midi(SAME_TUNE[kind]), rewritten(SAME_TUNE[kind], strength=0)
    assert rows(after.notes, "start", "pitch", "program", "drum") == rows(
        before.pitched, "start", "pitch", "program", "drum"
    )
    assert after.notes["channel"].max() < 16 and after.notes["pitch"].min() > 21


def test_tracks_on_one_channel_keep_their_own_programs():
    data = song_file(
        *(player("", 0, notes, program=program) for notes, program in zip(ode().values(), (73, 0, 33), strict=True))
    )
    assert np.bincount(rewritten(data, strength=0).notes["program"])[[73, 0, 33]].tolist() == [62, 96, 64]


def test_more_than_fifteen_instruments_keep_their_ports():
    data = song_file(
        *(player("", n % 8, [(n, n + 1, 60 + n)], meta(0x21, bytes([n // 8])), program=n + 40) for n in range(20))
    )
    assert rewritten(data, strength=0).notes["program"].tolist() == list(range(40, 60))


@pytest.mark.parametrize(("name", "channel"), [("Drums", 3), ("Drums", 0), ("", 3), ("Track 5", 0)])
def test_drums_off_channel_10_are_no_harmony_and_can_be_kept(name, channel):
    data = on_one_channel(player(name, channel, rock_beat()))
    assert tuneit.chart(data).chords == tuneit.chart(on_one_channel()).chords
    notes = rewritten(data, keep="drums").notes
    assert rows(notes[notes["channel"] == 9]) == sorted(rock_beat())


def test_a_name_makes_drums_of_a_single_drum_but_not_of_a_steel_band_or_a_title():
    def is_drums(*players):
        return parse_midi(song_file(*players)).notes["drum"].any()

    kicks = [(n, n + 0.25, 36) for n in range(64)]
    assert is_drums(*accompanists(), player("Kick 1", 3, kicks))
    assert not is_drums(*accompanists(), player("Steel Drums", 3, ode()[0]))
    assert not is_drums(player("Bang the Drum", 0, ode()[0]))
    assert not is_drums(*accompanists(), player("", 3, line([(pitch, 1) for pitch in (38, 42, 36, 42, 40, 42) * 10])))


def test_a_muted_part_is_not_heard_unless_it_is_the_only_tune():
    silent = control(3, 7, 0)
    data = trio(player("Harp", 3, PAD, silent, program=46))
    assert rows(rewritten(data).notes) == rows(rewritten(trio()).notes)
    assert tuneit.rewrite(data, "pop").left_out == ("Harp (muted)",)
    guide = rewritten(song_file(player("Guide", 3, ode()[0], silent, program=73), *accompanists()))
    assert part(guide, "Melody")["pitch"].tolist() == TUNE and not guide.notes["muted"].any()


def test_a_type_0_file_is_steered_by_channel_or_name(cli, tmp_path):
    events = [
        event
        for events in (player("", 0, ode()[0], program=73), *accompanists())
        for event in events
        if event[1][0] < 0xF0
    ]
    data = midi(track(events), kind=0, division=480)
    bass = [pitch for _, _, pitch in ode()[2]]
    assert tune_of(data, melody_track="ch3") == tune_of(data, melody_track="bass") == bass
    assert sorted(tune_of(data, melody_track=["Flute", "channel 3"])) == sorted(TUNE + bass)
    assert tuneit.rewrite(data, "pop", keep="ch2").kept == ("Piano",)
    (tmp_path / "song.mid").write_bytes(data)
    parts = json.loads(cli("info", tmp_path / "song.mid", "--json").ok().out)["parts"]
    assert [(p["name"], p["channels"], p["melody_notes"]) for p in parts] == [
        ("Flute", [1], 62),
        ("Piano", [2], 0),
        ("Bass", [3], 0),
    ]
    cli("transfer", tmp_path / "song.mid", "--to", "pop", "--melody-track", "ch7").fails(1, "ch7")


def test_the_summary_names_what_became_of_each_part(cli, tmp_path):
    (tmp_path / "song.mid").write_bytes(trio(player("", 9, rock_beat()), player("Rain", 3, [(0, 8, 60)], program=122)))
    lines = cli("transfer", tmp_path / "song.mid", "--to", "pop", "--keep", "Bass").ok().out.splitlines()
    assert [" ".join(line.split()) for line in lines[3:]] == [
        "melody Flute",
        "rewritten Piano",
        "kept Bass",
        "left out drums (--keep drums passes them through), Rain (unpitched notes)",
    ]
