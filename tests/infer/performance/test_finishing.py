"""Tempo, transposition and quantising."""

import numpy as np
import pytest

import tuneit
from lead_sheets import SONG, arranged, changes, symbols
from making import ODE, TUNE, band, band_file, meta, ode, part, rewritten, rock_beat, rows, tempo, trio
from tuneit.batch.sources import read_midi

RUBATO = [(beat, tempo((100 if beat < 96 else 140) + 12 * np.sin(beat))) for beat in range(192)]


def tempos(song):
    return [(time, round(6e7 / message.tempo)) for time, message in song.events_of("set_tempo")]


def free_time(parts):
    """Played at about 80 a minute, with some give, into a file that says 140."""

    def played(time):
        return 0.3 + 1.77 * time + 0.5 * np.sin(time / 4.3)

    return band_file({channel: [(played(a), played(b), p) for a, b, p in notes] for channel, notes in parts.items()})


def test_a_band_with_drums_steadies_each_section_of_a_rubato_song():
    after = arranged("pop", extra=RUBATO)
    assert [time for time, _ in tempos(after)] == [0, 96]
    assert [own for _, own in tempos(after)] == pytest.approx([100, 140], abs=2)
    assert part(after, "Melody")["start"].tolist() == list(range(32 * len(SONG)))


def test_the_map_stays_if_asked_for_a_pianist_and_where_it_is_no_rubato():
    assert tempos(arranged("pop", extra=RUBATO, tempo="keep")) == tempos(arranged("classic", extra=RUBATO))
    assert len(tempos(arranged("classic", extra=RUBATO))) > 180
    slowing = [(184 + beat, tempo(110 - 5 * beat)) for beat in range(8)]
    assert len(tempos(arranged("pop", extra=slowing))) == 9


def test_a_tempo_replaces_the_map_and_chooses_the_style(cli, tmp_path):
    assert tempos(arranged("classic", extra=RUBATO, tempo=84)) == [(0, 84)]
    assert tuneit.rewrite(ODE, "jazz", tempo=60).style != tuneit.rewrite(ODE, "jazz", tempo=180).style
    cli("transfer", ODE, "--to", "pop", "--tempo", "92", "-o", tmp_path / "out.mid").ok()
    assert tempos(read_midi(tmp_path / "out.mid")) == [(0, 92)]


def test_a_tempo_puts_a_free_time_performance_on_the_grid():
    content = free_time(ode())
    assert "free time" in tuneit.chart(content).notices[0]
    after = rewritten(content, "pop", tempo=100, melody_track=1)
    starts = part(after, "Melody")["start"]
    assert tempos(after) == [(0, 100)] and starts[0] % 4 == pytest.approx(0, abs=0.05)
    assert starts - starts[0] == pytest.approx([start for start, _, _ in ode()[0]], abs=0.1)


def test_quantising_a_free_time_performance_can_keep_its_timing():
    content = free_time(ode())
    after, before = (rewritten(content, quantise=own, tempo="keep", melody_track=1) for own in (True, False))
    assert (after.notes["start"] * 12 % 1).round(6).tolist().count(0) > 0.99 * len(after.notes)
    ours, theirs = (np.diff(song.seconds(part(song, "Melody")["start"])) for song in (after, before))
    assert ours == pytest.approx(theirs, abs=0.06)


def test_transposing_moves_the_tune_the_signature_and_the_markers_but_no_drum(cli, tmp_path):
    (tmp_path / "in.mid").write_bytes(band_file(ode() | {9: rock_beat()}, extra=[(0, meta(0x59, bytes([0, 0])))]))
    options = "--transpose", -2, "--keep", "drums", "-o", tmp_path / "out.mid"
    cli("transfer", tmp_path / "in.mid", "--to", "pop", *options).ok()
    after = read_midi(tmp_path / "out.mid")
    assert (part(after, "Melody")["pitch"] + 2).tolist() == TUNE and part(after, "Bass")["pitch"][-1] % 12 == 10
    assert [message.key for _, message in after.events_of("key_signature")] == ["Bb"]
    assert [chord.spelling for _, chord in changes(after)[:2]] == ["Bb", "F"]
    assert set(after.notes["pitch"][after.notes["drum"]]) == {36, 38, 42}


def test_transposing_respells_written_chords_and_each_signature():
    signatures = [(0, meta(0x59, bytes([1, 0]))), (8, meta(0x59, bytes([1, 1])))]
    assert symbols(arranged("pop", [("A", "C Am7 G/B C")], transpose=3)) == ["Eb", "Cm7", "Bb/D", "Eb"]
    after = rewritten(trio(head=signatures), transpose=2, strength=0)
    assert [message.key for _, message in after.events_of("key_signature")] == ["A", "F#m"]


@pytest.mark.parametrize("genre", ["classic", "jazz", "pop"])
def test_quantised_notes_are_on_the_grid_in_one_voice_with_their_syllables(genre):
    rng, parts = np.random.default_rng(0), band()
    parts[0] = [(a + rng.uniform(0, 0.05), b - rng.uniform(0.02, 0.2), pitch) for a, b, pitch in parts[0]]
    words = [(start, meta(0x05, b"la")) for start, _, _ in parts[0]]
    after = rewritten(band_file(parts, extra=words), genre, quantise=True)
    twelfths = np.append(after.notes["start"], after.notes["end"]) * 12
    assert twelfths == pytest.approx(np.rint(twelfths)) and set(np.rint(twelfths) % 12) <= {0, 3, 4, 6, 8, 9}
    tune = part(after, "Melody")
    assert tune["pitch"].tolist() == [pitch for _, _, pitch in parts[0]]
    assert tune["end"][:-1].tolist() == tune["start"][1:].tolist()
    assert [time for time, _ in after.events_of("lyrics")] == tune["start"].tolist()
    spans = np.array(sorted(set(rows(part(after, "Accompaniment"), "start", "end"))))
    assert (spans[1:, 0] >= spans[:-1, 1]).all()


@pytest.mark.parametrize(("option", "value"), [("tempo", "fast"), ("tempo", 0), ("tempo", "nan"), ("transpose", 30)])
def test_a_bad_value_gets_one_line(cli, option, value):
    cli("transfer", ODE, "--to", "pop", f"--{option}", value).fails(2, option)


def test_notes_cannot_be_transposed_out_of_midi():
    with pytest.raises(tuneit.MidiError, match="range"):
        rewritten(band_file({0: [(0, 1, 120)]}), transpose=12)


def test_the_summary_allows_for_a_new_key_and_an_intro():
    result = tuneit.rewrite(ODE, "pop", transpose=1, intro=3)
    assert result.melody_kept == 1 and result.harmony_kept > 0.8
