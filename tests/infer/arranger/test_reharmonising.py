from itertools import pairwise

import numpy as np
import pytest

import tuneit
from lead_sheets import SONG, arranged, between, changes, symbols
from making import GREENSLEEVES, ODE, SAINTS, line, meta, part, rewritten, trio
from tuneit.analysis.harmony import chords_at
from tuneit.music.chords import CLASHES, DOMINANT, HALF_DIMINISHED, MINOR_SEVENTH

RICH = [("A", "Cmaj7 Am7 Dm9 G13 Em7 Eb7 Dm7 C6")]


def roots(song, beats):
    return np.array([chord.root for chord in chords_at(changes(song), np.arange(beats, dtype=float))])


def test_jazz_gets_sevenths_and_two_fives_and_keeps_most_roots():
    plain, rich = rewritten(ODE, "jazz", reharmonise=0), rewritten(ODE, "jazz")
    chords = [chord for _, chord in changes(rich)]
    assert np.mean([chord.has_seventh for chord in chords]) > 0.75
    moves = [(a.quality, b.quality, (b.root - a.root) % 12) for a, b in pairwise(chords)]
    assert moves.count((MINOR_SEVENTH, DOMINANT, 5)) >= 2
    assert 0.89 <= np.mean(roots(plain, 64) == roots(rich, 64)) < 1
    assert np.mean([chord.has_seventh for _, chord in changes(plain)]) < 0.3


def test_the_boldest_has_secondary_dominants_and_tritone_substitutes():
    sections = [("A", "C Am Dm G C F Dm G Em Am Dm G C C G C")] * 2
    # Each bar leaves its second half to the band.
    tune = [(4 * n, 4 * n + 2, 72 + root) for n, root in enumerate(roots(arranged("pop", sections), 128)[::4].tolist())]
    mild, bold = (arranged("jazz", sections, tune, reharmonise=own) for own in (0.3, 1))
    written = roots(arranged("jazz", sections, tune), 128)
    assert np.mean(roots(bold, 128) != written) > np.mean(roots(mild, 128) != written) + 0.1
    chords = [chord for _, chord in changes(bold)]
    assert {(b.root - a.root) % 12 for a, b in pairwise(chords) if a.quality == DOMINANT and a.root != 7} >= {5, 11}


def test_a_two_five_into_a_minor_chord_is_half_diminished():
    after = arranged(
        "jazz",
        [("A", "Am Am E Am Am Am E Am")],
        [(4 * n, 4 * n + 4, (69, 69, 71, 69)[n % 4]) for n in range(8)],
        key="Am",
        reharmonise=1,
    )
    assert (11, HALF_DIMINISHED) in [chord[:2] for _, chord in changes(after)]


@pytest.mark.parametrize("source", [ODE, SAINTS, GREENSLEEVES])
def test_new_chords_fit_the_melody_as_well_as_the_old(source):
    def clashes(boldness):
        after = rewritten(source, "jazz", reharmonise=boldness)
        tune = part(after, "Melody")
        tune = tune[tune["start"] % (1.5 if source == GREENSLEEVES else 2) == 0]
        chords = chords_at(changes(after), tune["start"])
        return sum(CLASHES[chord.row, pitch % 12] for chord, pitch in zip(chords, tune["pitch"], strict=True))

    assert clashes(1) <= clashes(0)


def test_the_tune_chooses_between_the_sevenths():
    def first_chord(pitch):
        tune = line([(76, 1), (pitch, 3), *[(79, 4)] * 3])
        return symbols(arranged("jazz", [("A", "C G G C")], tune, reharmonise=0.3))[0]

    assert first_chord(71) == "Cmaj7" and "maj7" not in first_chord(70)


def test_each_section_keeps_its_first_and_last_root():
    edges = (32 * np.arange(len(SONG))[:, None] + [0, 31]).ravel()
    assert roots(arranged("jazz", reharmonise=1), 192)[edges].tolist() == [0, 0, 5, 0] * 3


@pytest.mark.parametrize("genre", ["classic", "pop", "rock", "country"])
def test_other_genres_get_plainer_chords(genre):
    assert symbols(arranged(genre, RICH, reharmonise=0.5)) == ["C", "Am", "Dm", "G", "Em", "Eb", "Dm", "C"]


def test_a_seventh_stays_where_the_tune_leans_on_it():
    tune = line([(71, 4), (72, 4), (77, 4), (76, 4)])
    assert symbols(arranged("pop", [("A", "Cmaj7 Am7 Dm7 C")], tune, reharmonise=0.5))[:2] == ["Cmaj7", "Am"]


def test_written_chords_change_only_when_asked():
    assert symbols(arranged("pop", RICH)) == RICH[0][1].split()
    assert symbols(arranged("jazz", [("A", "C F G C")])) == ["C", "F", "G", "C"]


def test_the_default_leaves_the_chords_of_an_example_and_of_kept_parts():
    plain = symbols(rewritten(trio(), "jazz", reharmonise=0))
    assert symbols(rewritten(trio(), "jazz", keep="Piano")) == symbols(rewritten(trio(), "jazz", strength=0.5)) == plain
    assert symbols(rewritten(trio(), None, like=tuneit.rewrite(SAINTS, "jazz").to_bytes())) == plain


def test_the_band_voices_the_tensions():
    sections = [("A", "G7b9 C " * 8)]
    chords = part(arranged("jazz", sections, line([(74, 4), (76, 4)] * 8), style="swing"), "Accompaniment")
    voiced = [set(between(chords, bar - 0.4, bar + 3.5)["pitch"] % 12) for bar in range(0, 64, 8)]
    assert np.mean([8 in own for own in voiced]) >= 0.75 and np.mean([9 in own for own in voiced]) <= 0.25


def test_the_chart_of_the_output_has_the_new_chords(cli, tmp_path):
    texts = [(2 * n, meta(0x01, name.encode())) for n, name in enumerate("CCGGCCCGCCGGCCGCGCGCGGCGCCGGCCGC")]
    (tmp_path / "in.mid").write_bytes(trio(head=texts))
    cli("transfer", tmp_path / "in.mid", "--to", "jazz", "--reharmonise", 1, "-o", tmp_path / "out.mid").ok()
    assert "Dm" in cli("chart", tmp_path / "out.mid").ok().out
    cli("transfer", ODE, "--to", "jazz", "--reharmonise", 2).fails(2, "reharmonise", "0 to 1")


def test_a_minor_chord_over_its_third_stays_minor():
    after = arranged(
        "jazz", [("A", "C C F Fm/Ab C C G C")], [(4 * n, 4 * n + 4, 72) for n in range(8)], reharmonise=0.5
    )
    (chord,) = chords_at(changes(after), np.array([12.0]))
    assert chord.bass == 8 and 9 not in chord.pitch_classes
