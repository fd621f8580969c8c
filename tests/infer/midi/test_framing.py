import io

import mido
from hypothesis import given, settings
from hypothesis import strategies as st

from tuneit.midi.framing import frame

DELTAS, BYTES = st.sampled_from([0, 0, 1, 127, 128, 2**14, 2**21, 2**28 - 1]), st.integers(0, 127)
STATUSES = st.sampled_from([0x80, 0x90, 0x90, 0x91, 0xA0, 0xB0, 0xC0, 0xD0, 0xEF, 0xF0, 0xFF])


def message(delta, status, first, second):
    if status >= 0xF0:
        kind = mido.Message("sysex", data=[first]) if status == 0xF0 else mido.MetaMessage("text", text="é" * first)
        return kind.copy(time=delta)
    return mido.Message.from_bytes([status, first, second][: 2 if 0xC0 <= status < 0xE0 else 3], time=delta)


@settings(max_examples=60)
@given(st.lists(st.lists(st.builds(message, DELTAS, STATUSES, BYTES, BYTES), max_size=30), max_size=3))
def test_every_event_that_mido_writes_is_found_at_its_tick(tracks):
    buffer, messages, events = io.BytesIO(), [], []
    mido.MidiFile(tracks=list(map(mido.MidiTrack, tracks))).save(file=buffer)
    for number, track in enumerate(tracks):
        tick = 0
        for own in track:
            tick += own.time
            if own.type in ("sysex", "text"):
                events.append((tick, number, own.bytes()))
            else:
                messages.append((tick, *[*own.bytes(), 0][:3], number))
    file = frame(buffer.getvalue())
    assert list(zip(*(column.tolist() for column in file.messages), strict=True)) == messages
    assert [(tick, track, own.bytes()) for tick, track, own in file.events] == events
    assert file.ends.tolist() == [sum(own.time for own in track) for track in tracks]
