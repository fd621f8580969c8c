import struct

import mido
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from making import (
    END,
    ODE,
    SCALE,
    band,
    band_file,
    chunk,
    keys,
    meta,
    midi,
    played,
    rows,
    tempo,
    track,
    transferred,
    varint,
)
from tuneit import MidiError
from tuneit.batch.sources import read_midi
from tuneit.midi.read import MAX_BYTES, parse_midi

TWO = [(0, 1, 60), (1, 2, 62)]
PLAIN = midi(chunk(played(60, 62) + END))
GS_DRUMS = b"\xf0\x0a\x41\x10\x42\x12\x40\x11\x15\x02\x18\xf7"
GS_NO_DRUMS = b"\xf0\x0a\x41\x10\x42\x12\x40\x10\x15\x00\x1b\xf7"
XG_ON = b"\xf0\x08\x43\x10\x4c\x00\x00\x7e\x00\xf7"


def between(event):
    return midi(chunk(played(60) + b"\0" + event + played(62) + END))


@pytest.mark.parametrize(
    "data",
    {
        "plain": PLAIN,
        "riff": b"RIFF" + struct.pack("<I", len(PLAIN) + 12) + b"RMIDdata" + struct.pack("<I", len(PLAIN)) + PLAIN,
        "data byte above 127": between(b"\xb0\x07\xff"),
        "impossible key": between(meta(0x59, b"\x30\x07")),
        "short tempo": between(meta(0x51, b"\x07")),
        "tempo 0": between(meta(0x51, b"\0\0\0")),
        "absurd metre": between(meta(0x58, b"\x00\xc8\x18\x08")),
        "unknown meta with a delta": midi(
            chunk(b"\0\x90\x3c\x50\x60" + meta(0x66, b"ab") + b"\0\x80\x3c\0" + played(62) + END)
        ),
        "unknown chunk": midi(chunk(b"junk MTrk junk", b"XFIH"), chunk(played(60, 62) + END), count=1),
        "length too short": midi(chunk(played(60, 62) + END, length=9), chunk(END)),
        "length too long": midi(chunk(played(60) + END, length=900), chunk(b"\x60" + played(62)[1:] + END)),
        "bytes after the last track": PLAIN + b"\x1a" * 40,
        "more tracks than stated": midi(chunk(END), chunk(played(60, 62) + END), count=1),
        "no end of track": midi(chunk(played(60, 62))),
        "running status after sysex": midi(
            chunk(b"\0\x90\x3c\x50\x60\x3c\0\0\xf0\x02\x01\xf7\0\x3e\x50\x60\x3e\0" + END)
        ),
        "0xff inside sysex": between(b"\xf0\x03\x01\xff\xf7"),
        "system message": between(b"\xf2\x01\x02"),
        "smpte": midi(chunk(played(60, 62, ticks=500) + END), division=-25 * 256 + 40),
        "type 2": midi(chunk(played(60) + END), chunk(played(62) + END), kind=2),
        "32767 ticks a beat": midi(chunk(played(60, 62, ticks=32767) + END), division=32767),
        "stray release": between(b"\x80\x3e\0"),
    }.items(),
    ids=lambda case: case[0],
)
def test_every_kind_of_file_gives_the_same_two_notes(data):
    song = parse_midi(data[1])
    assert rows(song.notes) == TWO
    assert song.seconds(2.0) == pytest.approx(1.0)
    assert song.repairs == ()


def test_a_velocity_above_127_is_clamped():
    assert parse_midi(midi(chunk(b"\0\x90\x3c\xc8\x60\x80\x3c\0" + END))).notes["velocity"].tolist() == [127]


def test_a_file_cut_short_keeps_what_is_whole_and_says_where_it_ends():
    data = midi(chunk(played(60, 62, 64) + END))[:-10]
    song = parse_midi(data)
    assert rows(song.notes) == TWO
    assert f"byte {len(data)}" in song.repairs[0]


def test_smpte_time_is_real_time_whatever_the_tempo():
    song = parse_midi(midi(chunk(b"\0" + tempo(60) + played(60, ticks=1000) + END), division=-25 * 256 + 40))
    assert rows(song.notes) == [(0, 1, 60)]
    assert song.seconds(1.0) == pytest.approx(1.0)


def test_tempo_on_a_later_track_counts():
    assert parse_midi(midi(chunk(played(60) + END), chunk(b"\0" + tempo(60) + END))).seconds(1.0) == pytest.approx(1.0)


def test_overlapping_notes_pair_first_in_first_out():
    assert rows(parse_midi(midi(track(keys([(0, 2, 60), (1, 3, 60)], 0)), division=480)).notes) == [
        (0, 2, 60),
        (1, 3, 60),
    ]


def test_zero_length_and_unreleased_notes_end():
    notes = parse_midi(midi(chunk(played(60, ticks=0) + b"\0\x90\x40\x50" + played(62, 62) + END))).notes
    assert [(pitch, round(end, 2)) for pitch, end in rows(notes, "pitch", "end")] == [
        (60, 0.04),
        (62, 1),
        (62, 2),
        (64, 2),
    ]


@pytest.mark.parametrize("ending", [b"", varint(96 * 200) + b"\x80\x3c\0"], ids=["missing", "put off"])
def test_one_lost_release_does_not_lengthen_later_notes(ending):
    notes = parse_midi(midi(chunk(b"\0\x90\x3c\x50" + played(62, 60, 62, 60) + ending + END))).notes
    assert rows(notes[notes["pitch"] == 60]) == [(0, 2, 60), (1, 2, 60), (3, 4, 60)]


def test_the_pedal_holds_notes_until_it_lifts():
    events = [*keys([(0, 1, 60), (3, 4, 62)], 0), (0.5, b"\xb0\x40\x7f"), (2.5, b"\xb0\x40\x00")]
    assert parse_midi(midi(track(events), division=480)).notes["held"].tolist() == [2.5, 4]


@pytest.mark.parametrize(
    ("setup", "channel", "is_drum"),
    [
        ([], 9, True),
        ([GS_DRUMS], 0, True),
        ([GS_NO_DRUMS], 9, False),
        ([XG_ON, b"\xb3\x00\x7f"], 3, True),
        ([b"\xb3\x00\x7f"], 3, False),
        ([b"\xb3\x00\x78"], 3, True),
    ],
)
def test_drum_channels(setup, channel, is_drum):
    data = midi(track([(0, message) for message in setup] + keys([(0, 1, 40)], channel)), division=480)
    assert parse_midi(data).notes["drum"].tolist() == [is_drum]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"<html>not found</html>", "not a MIDI file"),
        (midi(chunk(varint(96 * 2_000_000) + played(60)[1:] + END)), "10,000 bars"),
        (PLAIN + bytes(MAX_BYTES), "8 MB"),
    ],
    ids=["empty", "text", "too long", "too large"],
)
def test_refusals_name_the_file_and_the_cause(data, cause):
    with pytest.raises(MidiError, match=f"^bad.mid: .*{cause}"):
        parse_midi(data, "bad.mid")


def test_notes_agree_with_mido():
    file = mido.MidiFile(ODE)
    presses = [message.note for message in mido.merge_tracks(file.tracks) if message.type == "note_on"]
    song = read_midi(ODE)
    assert sorted(song.notes["pitch"]) == sorted(presses)
    assert song.seconds(song.length) == pytest.approx(file.length)


@settings(max_examples=80)
@given(st.lists(st.tuples(st.integers(0, 10_000), st.integers(0, 255)), min_size=1, max_size=12), st.integers(0, 300))
def test_mutated_bytes_give_a_song_or_our_own_error(model, mutations, cut):
    data = bytearray(band_file(band(bars=2)))
    for position, value in mutations:
        data[position % len(data)] = value
    try:
        result = transferred(model, bytes(data[: len(data) - cut]), "jazz")
    except MidiError as error:
        assert str(error).startswith("song: ")
    else:
        assert len(result.pitched) > 0


def test_conformance_files_that_promise_a_scale_play_it(outside_data):
    promising = [
        path for path in (outside_data / "midi-conformance").glob("*.mid") if b"C-Major scale" in path.read_bytes()
    ]
    scales = [path for path in promising if "note-on-velocity" not in path.name and "coarse-tuning" not in path.name]
    assert len(scales) > 20
    assert {path.name: read_midi(path).notes["pitch"].tolist() for path in scales} == {
        path.name: SCALE for path in scales
    }
