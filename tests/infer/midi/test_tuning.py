import pytest

from making import (
    TUNE,
    accompanists,
    bend,
    control,
    ode,
    parameter,
    part,
    player,
    rewritten,
    rock_beat,
    rows,
    song_file,
    trio,
)
from tuneit.midi.tuning import bend_offsets, bend_range
from tuneit.music.general_midi import PITCH_BEND
from tuneit.music.song import controller


def flute(*setup, transpose=0, more=()):
    return song_file(player("Flute", 0, ode(transpose)[0], *setup, program=73, velocity=96), *accompanists(), *more)


def bends_of(song, name="Melody"):
    """Times and semitones."""
    own = song.controls[song.controls["channel"] == part(song, name)["channel"][0]]
    bends = own[own["kind"] == PITCH_BEND]
    return list(
        zip(bends["time"].tolist(), (bend_offsets(bends) * bend_range(own) / 8192).round(2).tolist(), strict=True)
    )


@pytest.mark.parametrize(
    "setup",
    [
        parameter(0, 2, 62),
        [bend(0, -8192)],
        [*parameter(0, 0, 12), bend(0, -1365)],
        [b"\xf0\x0a\x41\x10\x42\x12\x40\x11\x16\x3e\x5b\xf7"],
    ],
    ids=["coarse tuning", "standing bend", "wide standing bend", "GS key shift"],
)
@pytest.mark.parametrize("strength", [0, 1])
def test_a_tune_that_is_written_up_and_tuned_down_sounds_in_c(setup, strength):
    after = rewritten(flute(*setup, transpose=2), "jazz", strength=strength)
    assert after.notes["pitch"][after.notes["track"] == 1].tolist() == TUNE
    assert (
        not (after.controls["kind"] == PITCH_BEND).any()
        and not len(controller(after.controls, 6))
        and not after.events_of("sysex")
    )


def test_a_slight_standing_bend_leaves_all_parts_in_tune():
    after = rewritten(flute(bend(0, 1365)), "jazz", keep="Bass")
    assert part(after, "Melody")["pitch"].tolist() == TUNE and bends_of(after) == []


def test_a_bend_keeps_the_range_that_it_had_at_the_time():
    data = flute(
        *parameter(0, 0, 12),
        bend(0, 8191, 4),
        bend(0, 0, 5),
        *parameter(0, 0, 2, 30),
        bend(0, 8191, 32),
        bend(0, 0, 33),
    )
    assert bends_of(rewritten(data, "jazz")) == [(4, 12), (5, 0), (32, 2), (33, 0)]


def test_a_controller_reset_ends_silence_bend_and_pedal():
    data = flute(control(0, 11, 0), control(0, 64, 127), bend(0, -8192), control(0, 121, 0))
    assert rows(rewritten(data, "jazz").notes) == rows(rewritten(flute(), "jazz").notes)
    assert rows(rewritten(data, "jazz").controls, "time", "kind", "data1", "data2") == rows(
        rewritten(flute(), "jazz").controls, "time", "kind", "data1", "data2"
    )


def test_a_late_reset_cannot_undo_our_instruments():
    data = trio(player("", 9, rock_beat()), head=[(1, b"\xf0\x05\x7e\x7f\x09\x01\xf7")])
    assert [time for time, _ in rewritten(data, keep="drums").events_of("sysex")] == [0]
