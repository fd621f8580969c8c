import tuneit
from making import band_file, meta, ode, part, rewritten, trio
from tuneit.midi.read import parse_midi


def markers(song):
    return [(time, message.text) for time, message in song.events_of("marker")]


def test_the_title_stays_and_each_syllable_stays_on_its_note():
    words = [(start, meta(0x05, b"la")) for start, _, _ in ode()[0]]
    result = tuneit.rewrite(trio(head=[(0, meta(0x03, b"My Title")), *words]), "jazz")
    after = parse_midi(result.to_bytes())
    starts = part(after, "Melody")["start"].tolist()
    assert result.to_mido().tracks[0].name == "My Title"
    assert [time for time, _ in after.events_of("lyrics")] == starts != [time for time, _ in words]


def test_the_output_has_the_key_the_chords_and_the_sections():
    parts = {channel: [(a, b, pitch + 3) for a, b, pitch in notes] for channel, notes in ode().items()}
    first = tuneit.rewrite(band_file(parts), "pop").to_bytes()
    after = parse_midi(first)
    assert [message.key for _, message in after.events_of("key_signature")] == ["Eb"]
    assert markers(after)[:2] == [(0, "Section A"), (0, "Eb")]
    assert [(time, text[:2]) for time, text in markers(after)[2:4]] == [(4, "Bb"), (8, "Eb")]
    assert markers(rewritten(first)) == markers(after)
