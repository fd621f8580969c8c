import numpy as np
import pytest

import tuneit
from lead_sheets import VERSE, arranged, between, chord_tune, onsets
from making import GREENSLEEVES, backing, band_file, line, part, rewritten, rows
from tuneit.music.general_midi import CRASHES, SNARES, TOMS


def largest_band(genre):
    return max(tuneit.list_styles(genre), key=lambda style: len(style.instruments)).name


def hits(after, pitches):
    return after.notes[after.notes["drum"] & np.isin(after.notes["pitch"], pitches)]


@pytest.mark.parametrize("genre", ["pop", "country"])
def test_a_chorus_is_fuller_than_a_verse_and_has_more_parts(genre):
    notes = arranged(genre, style=largest_band(genre)).notes
    verse, chorus = between(notes, 0, 28), between(notes, 160, 188)
    assert len(chorus) > 1.3 * len(verse)
    assert len(set(verse["track"])) == 4 < len(set(chorus["track"]))


def test_the_band_follows_the_energy_of_the_input():
    def opening(velocity):
        sections = [("A", VERSE)] * 4
        tune = [(*note, velocity if note[0] < 32 else 50) for note in chord_tune(sections)]
        return len(between(arranged("pop", sections, tune, style=largest_band("pop")).notes, 0, 28))

    assert opening(120) > 1.2 * opening(50)


@pytest.mark.parametrize(
    "style", tuneit.list_styles("rock")[:2] + tuneit.list_styles("jazz")[:1], ids=lambda own: own.name
)
def test_a_fill_leads_into_some_choruses_and_a_crash_marks_each(style):
    after = arranged(style.genre, style=style.name)
    drums = hits(after, SNARES + TOMS)

    def bar(start):
        own = between(drums, start + 2, start + 4)
        return set(zip(np.rint(own["start"] % 4 * 4), np.isin(own["pitch"], TOMS), strict=True))

    filled = [len(bar(end - 4) - bar(end - 8) - bar(end - 12)) >= 2 for end in range(32, 192, 32)]
    assert any(filled[::2]) and not any(filled[1::2])
    assert {32, 96, 160} <= set(np.rint(hits(after, CRASHES)["start"])) <= {*range(32, 192, 32), 188, 191}


def test_the_bass_runs_up_or_down_into_a_chorus():
    bass = part(arranged("pop", [("Verse", VERSE), ("Chorus", "G F C Am F G G C")] * 3, bpm=90), "Bass")
    runs = [np.diff(between(bass, start - 1.5, start + 0.2)["pitch"]).tolist() for start in (32, 96, 160)]
    assert sum(len(run) == 3 and (set(run) <= {1, 2} or set(run) <= {-1, -2}) for run in runs) >= 2


def test_a_repeated_section_is_alike_and_no_copy():
    # The example's seventh and eighth bars have one more chord than its others.
    beats = [n for n in range(32) if n % 4 != 3 or n >= 24]
    example = {0: chord_tune([("A", VERSE)]), 1: [(n, n + 0.8, pitch) for n in beats for pitch in (55, 60, 64)]}
    chords = part(arranged(None, [("A", VERSE)] * 3, like=band_file(example)), "Accompaniment")
    first, second = (set(onsets(between(chords, start, start + 32)) - start) for start in (0, 32))
    assert 0.8 < len(first & second) / len(first | second) < 1


def test_the_accompaniment_thins_under_a_busy_tune():
    sections = [("A", VERSE)] * 2
    calm, busy = chord_tune(sections), chord_tune(sections, [0.25] * 16)
    example = {0: calm, 1: [(n / 2, n / 2 + 0.4, pitch) for n in range(128) for pitch in (55, 60, 64)]}
    tune = [note for note in calm if not 16 <= note[0] < 24] + [note for note in busy if 16 <= note[0] < 24]
    chords = part(arranged(None, sections, sorted(tune), like=band_file(example)), "Accompaniment")
    assert len(onsets(between(chords, 16, 24))) == 8 and len(onsets(between(chords, 8, 16))) == 16


def test_the_accompaniment_answers_in_the_rests_of_the_tune():
    def last_beats(tune):
        chords = part(arranged("classic", [("A", VERSE)] * 2, tune, bpm=90, style="chorale"), "Accompaniment")
        return between(chords, 14.5, 16)

    whole = chord_tune([("A", VERSE)] * 2)
    answer = last_beats([note for note in whole if not 12 < note[0] < 16])
    assert answer["start"].tolist() == [14.5, 15, 15.5] and len(set(answer["pitch"])) == 3
    assert set(answer["pitch"] % 12) <= {7, 11, 2} and rows(last_beats(whole)) != rows(answer)


def ending(genre):
    after = arranged(genre, [("A", VERSE)], line([(76, 4)] * 8))
    return between(backing(after), 28, 32), between(part(after, "Drums"), 28, 32)


def test_each_genre_has_its_ending():
    held, drums = ending("pop")
    assert held["start"].max() < 28.5 and held["end"].min() > 31.5 and np.isin(drums["pitch"], CRASHES).any()
    assert ending("funk")[0]["end"].max() <= 28.5
    assert len(onsets(ending("rock")[1])) > 6
    arpeggio = np.sort(ending("classic")[0], order="start")
    assert np.diff(arpeggio["start"]).min() >= 0.25 and np.diff(arpeggio["pitch"]).min() > 0


@pytest.mark.parametrize("genre", ["classic", "jazz", "pop", "funk"])
@pytest.mark.parametrize("seed", range(3))
def test_greensleeves_ends_on_a_minor_with_no_dorian_sixth(genre, seed):
    after = rewritten(GREENSLEEVES, genre, seed=seed)
    last = between(after.pitched, part(after, "Melody")["start"][-1], np.inf)["pitch"]
    assert {9, 0} <= set(last % 12) <= ({9, 0, 4, 7, 11} if genre == "jazz" else {9, 0, 4}) and last.min() % 12 == 9


@pytest.mark.parametrize("seed", range(4))
def test_the_last_chord_has_no_note_that_its_symbol_lacks_whatever_the_network_likes(monkeypatch, seed):
    monkeypatch.setattr("tuneit.arranger.band.CHORD_TEMPERATURE", 100.0)
    after = arranged("jazz", [("A", "Am D Am D Am G D Am")], line([(69, 4)] * 8), key="Am", seed=seed)
    assert set(between(after.pitched, 28, 32)["pitch"] % 12) <= {9, 0, 4}
