import io

import mido

from making import END, chunk, midi, played, rows, varint
from tuneit.midi.read import parse_midi
from tuneit.midi.write import midi_bytes


def test_a_long_gap_at_a_fine_resolution_stays_within_four_byte_deltas():
    wait = (varint(2**27) + b"\xff\x60\0") * 3
    song = parse_midi(midi(chunk(played(60, ticks=32767) + wait + played(62, ticks=32767) + END), division=32767))
    written = midi_bytes(song)
    assert max(message.time for track in mido.MidiFile(file=io.BytesIO(written)).tracks for message in track) < 2**28
    assert rows(parse_midi(written).notes) == rows(song.notes)
