import io

import mido
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from making import END, chunk, midi, played, rows, varint
from tuneit.midi.read import parse_midi
from tuneit.midi.write import midi_bytes
from tuneit.music.song import Song, make_controls, make_notes


def test_a_long_gap_at_a_fine_resolution_stays_within_four_byte_deltas():
    wait = (varint(2**27) + b"\xff\x60\0") * 3
    song = parse_midi(midi(chunk(played(60, ticks=32767) + wait + played(62, ticks=32767) + END), division=32767))
    written = midi_bytes(song)
    assert max(message.time for track in mido.MidiFile(file=io.BytesIO(written)).tracks for message in track) < 2**28
    assert rows(parse_midi(written).notes) == rows(song.notes)


@given(st.lists(st.tuples(st.sampled_from([0, 1, 200, 20_000, 3_000_000]), st.sampled_from([0xB0, 0xC0, 0xD0, 0xE0]))))
def test_mido_reads_back_every_kind_of_message_after_any_gap(gaps_and_kinds):
    gaps, kinds = np.array(gaps_and_kinds, int).reshape(-1, 2).T
    controls = make_controls((2 + np.cumsum(gaps)) / 480, kinds, 7, 9)
    song = Song(make_notes(np.zeros(1), np.array([1 / 480]), np.array([60])), controls)
    press, release, *rest, _ = mido.MidiFile(file=io.BytesIO(midi_bytes(song))).tracks[1]
    assert (press.bytes(), release.bytes()) == ([0x90, 60, 80], [0x80, 60, 0])
    assert np.cumsum([own.time for own in rest]).tolist() == (1 + np.cumsum(gaps)).tolist()
    assert [own.bytes() for own in rest] == [[kind, 7] if kind in (0xC0, 0xD0) else [kind, 7, 9] for kind in kinds]
