import pytest
from hypothesis import given
from hypothesis import strategies as st

from tuneit.music.chord_symbols import harte, read_symbol, symbol
from tuneit.music.chords import QUALITIES, Chord
from tuneit.music.keys import Key

C_MAJOR = Key(0, False)
SPELLINGS = {
    "Bb:maj7": "Bbmaj7 B♭M7 BbΔ Bb^7 BbMaj7 Bbma7 BbΔ7",
    "C:min7": "C-7 Cm7 Cmin7 Cmi7 C\u22127",
    "F#:hdim7": "F#ø F♯ø7 F#m7b5 F#-7(b5) F#m7-5",
    "B:dim7": "Bdim7 B°7 Bo7",
    "B:dim": "Bdim B° Bmb5",
    "G:aug": "G+ Gaug G(#5)",
    "G:aug(b7)": "G7#5 G+7 G7+ Gaug7",
    "D:sus4(b7)": "D7sus D7sus4",
    "D:sus2": "Dsus2",
    "A:min7/b3": "Am7/C",
    "C:maj/2": "C/D",
    "C:maj6(9)": "C6/9 C69 C6add9",
    "C:maj(9)": "Cadd9 C2 C(add9)",
    "G:7(9)": "G9",
    "G:7(b9,13)": "G13b9 G7(b9,13)",
    "F:maj7(#11)": "Fmaj7#11",
    "A:minmaj7": "AmMaj7 Am(maj7) A-Δ7 AmM7",
    "E:min(9)": "Emadd9",
    "E:5": "E5",
    "C:maj": "C CM Cmaj",
}


@pytest.mark.parametrize(("label", "texts"), SPELLINGS.items())
def test_the_spellings_that_people_use(label, texts):
    assert {harte(read_symbol(text), C_MAJOR) for text in texts.split()} == {label}


@pytest.mark.parametrize("text", ["H7", "Cx", "Chorus", "Bass", "Coda", "C8", "Am7/X", ""])
def test_other_words_are_no_chords(text):
    assert read_symbol(text) is None


@given(st.integers(0, 11), st.integers(0, 11), st.integers(-7, 7))
def test_every_chord_reads_back_as_it_was_written(root, bass, sharps):
    for quality in range(len(QUALITIES)):
        assert read_symbol(symbol(Chord(root, quality, bass), Key(sharps, False)))[:4] == (root, quality, bass, ())


def test_roots_are_spelled_for_their_key():
    names = [
        symbol(Chord(*chord), Key.named(key))
        for key, chord in (("F", (10, 0, 2)), ("E", (8, 1, 8)), ("Am", (4, 2, 8)), ("C", (1, 7, 1)))
    ]
    assert names == ["Bb/D", "G#m", "E7/G#", "C#dim7"]
