import json

import numpy as np
import pytest

import tuneit
from making import (
    GREENSLEEVES,
    ODE,
    SAINTS,
    TUNE,
    backing,
    band,
    band_file,
    meta,
    ode,
    part,
    player,
    rewritten,
    rows,
    song_file,
    trio,
)
from tuneit.analysis.written_chart import read_chart
from tuneit.batch.sources import read_midi
from tuneit.midi.read import parse_midi

CHANGES = ["Am7", "D7", "Gmaj7", "Cmaj7", "F#m7b5", "B7", "Em", "Em"]


def labels_at(chart, quarters):
    return [next(label for start, end, label in chart.chords if start <= time * 60 / 110 < end) for time in quarters]


def bass_at(song, times):
    bass = part(song, "Bass")
    return [int(bass["pitch"][np.searchsorted(bass["start"], time + 0.01) - 1] % 12) for time in times]


def test_the_json_has_times_in_seconds(cli, tmp_path):
    (tmp_path / "ode.mid").write_bytes(trio())
    (tmp_path / "bad.mid").write_text("no")
    result = cli("chart", tmp_path, "--json")
    result.fails(1, "bad.mid")
    bad, chart = map(json.loads, result.out.splitlines())
    assert (bad["error"], chart["path"], chart["key"]) == ("not a MIDI file", str(tmp_path / "ode.mid"), "C major")
    assert (
        chart["beats"] == pytest.approx(np.arange(64) * 60 / 110, abs=1e-3)
        and chart["downbeats"] == chart["beats"][::4]
    )
    assert [pitch for _, pitch in chart["melody"]] == TUNE
    assert chart["chords"][0] == [0, chart["downbeats"][1], "C:maj"]


def test_the_text_is_a_lead_sheet():
    lines = [" ".join(line.split()) for line in str(tuneit.chart(trio())).replace("G7", "G").splitlines()]
    assert lines[1:6] == ["Key: C major", "Metre: 4/4", "Tempo: 110", "Pickup: none", "Melody: Flute"]
    assert lines[7].startswith("[A]") and [line for line in lines if "|" in line][:2] == [
        "| C | G | C | C G |",
        "| C | G | C | G C |",
    ]


@pytest.mark.parametrize("song", [SAINTS, GREENSLEEVES, ODE])
def test_an_unedited_chart_changes_no_note(cli, tmp_path, song):
    cli("chart", song, "-o", tmp_path / "chart.txt").ok()
    result = cli("transfer", song, "--to", "pop", "--chart", tmp_path / "chart.txt", "-o", tmp_path / "out.mid").ok()
    assert rows(read_midi(tmp_path / "out.mid").notes) == rows(rewritten(song, "pop").notes)
    assert "chart" not in result.err


@pytest.mark.parametrize("genre", ["classic", "jazz", "pop"])
def test_the_band_plays_a_typed_chart(genre):
    text = "\ufeffKey: Bb\r\nVerse:\r\n|: B♭M7 | % | C-7 F7 | F#ø / / A/E :|\r\n"
    text += "[Chorus]  # loud\r\n| N.C. | Eb . . . . . . Ab | Dm | . |\r\n"
    result = tuneit.rewrite(trio(), genre, chart=text)
    after = parse_midi(result.to_bytes())
    times = [0, 8, 10, 12, 15, 16, 31, 36, 40]
    assert bass_at(after, times) == [10, 0, 5, 6, 4, 10, 4, 3, 2]
    assert not ((backing(after)["start"] >= 32) & (backing(after)["start"] < 36)).any()
    eighth = backing(after)[(backing(after)["start"] < 39.95) & (backing(after)["end"] > 39.8)]
    assert set(eighth["pitch"] % 12) <= {8, 0, 3}
    first_bars = part(after, "Accompaniment")
    assert np.isin(first_bars["pitch"][first_bars["start"] < 7] % 12, [10, 2, 5, 9, 0, 7]).mean() > 0.9
    texts = [message.text for _, message in after.events_of("marker")]
    assert texts[:3] == ["Section Verse", "Bbmaj7", "Cm7"] and {"N.C.", "Section Chorus"} <= set(texts)
    assert after.events_of("key_signature")[0][1].key == "Bb"
    assert "the chart has 12 bars and the song 16" in result.notices[0]


def test_a_chart_corrects_the_bars_and_the_melody():
    after = rewritten(trio(), chart="Metre: 3/4\nPickup: 1 beat\nMelody: Bass\n| N.C. | F | G |")
    assert [(time, message.numerator) for time, message in after.events_of("time_signature")] == [(0, 1), (1, 3)]
    assert rows(part(after, "Melody")) == ode()[2]
    assert [(time, message.text) for time, message in after.events_of("marker") if message.text in "FG"][:2] == [
        (1, "F"),
        (4, "G"),
    ]


def test_repeats_take_their_endings():
    bars = read_chart("|: C | F | 1. G :| 2. D |: E :|x3").bars
    assert [bar.slots[0].spelling for bar in bars] == list("CFGCFDEEE")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("| C |\n| G | Hm7 |", ["line 2", "Hm7"]),
        ("Key: Q\n| C |", ["line 1", "Q"]),
        ("| % |", ["line 1", "%"]),
        ("| " + "C " * 9 + "|", ["line 1", "9 symbols"]),
        ("", ["no chords"]),
    ],
)
def test_what_cannot_be_read_gets_the_line_and_the_symbol(cli, tmp_path, text, words):
    (tmp_path / "mine.txt").write_text(text)
    cli("transfer", ODE, "--to", "pop", "--chart", tmp_path / "mine.txt", "-o", tmp_path / "out.mid").fails(
        2, "mine.txt", *words
    )


@pytest.mark.parametrize("kind", [0x06, 0x01])
def test_chord_symbols_in_the_file_are_believed(kind):
    symbols = [(4 * n, meta(kind, text.encode())) for n, text in enumerate(CHANGES * 2)]
    chart = tuneit.chart(song_file(player("", 0, ode()[0]), head=[(0, meta(kind, b"by Anon")), *symbols]))
    assert labels_at(chart, range(1, 28, 4)) == ["A:min7", "D:7", "G:maj7", "C:maj7", "F#:hdim7", "B:7", "E:min"]


def test_rehearsal_marks_are_sections_and_lyrics_are_words():
    marks = [(16 * n, meta(0x06, name.encode())) for n, name in enumerate("AABA")]
    words = [(n, meta(0x05, word.encode())) for n, word in enumerate(["Am", "I", "A", "fool", "to", "sing"] * 10)]
    chart = tuneit.chart(trio(head=marks + words))
    assert [name for _, _, name in chart.sections] == list("AABA")
    assert chart.chords == tuneit.chart(trio()).chords


def test_repeated_sections_are_named_alike():
    verse, bridge = band(1, bars=8), {c: [(a, b, p + 3) for a, b, p in notes] for c, notes in band(2, bars=8).items()}
    parts = {
        c: [(a + 32 * n, b + 32 * n, p) for n, own in enumerate((verse, verse, bridge, verse)) for a, b, p in own[c]]
        for c in range(3)
    }
    sections = tuneit.chart(band_file(parts, bpm=120)).sections
    assert [(start, name) for start, _, name in sections] == [(0, "A"), (16, "A"), (32, "B"), (48, "A")]
