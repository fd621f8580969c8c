from itertools import pairwise

import numpy as np
import pytest
from tuneit.arranger.sheet import harmony_planes, lead_roll
from tuneit.arranger.sketch import CHORD_LOW, CHORD_SIZE

from making import GREENSLEEVES, ODE, analysed, backing, band, band_file, part, rows, tempo, transferred
from tuneit.arranger.form import find_form
from tuneit.arranger.movements import find_movements
from tuneit.arranger.placing import place_style
from tuneit.batch.sources import read_midi
from tuneit.midi.read import parse_midi
from tuneit.music.chords import CHORD_TONES
from tuneit.music.measures import harmony_kept, notes_kept
from tuneit.music.piano_roll import LOWEST_PITCH, SOUNDING, piano_roll, sixteenths
from tuneit.performance.timing import find_timing

GENRES = ["classic", "jazz", "pop"]


@pytest.mark.parametrize("genre", GENRES)
def test_the_tune_stays_over_a_new_quieter_accompaniment(model, genre):
    parts = band()
    before, after = parse_midi(band_file(parts)), transferred(model, band_file(parts), genre)
    melody = part(after, "Melody")
    assert melody["pitch"].tolist() == [pitch for _, _, pitch in parts[0]]
    assert part(after, "Bass")["pitch"].mean() < part(after, "Accompaniment")["pitch"].mean() < melody["pitch"].mean()
    assert backing(after)["velocity"].max() < melody["velocity"].min()
    assert not after.notes["drum"].any()
    assert harmony_kept(sixteenths(before.pitched), sixteenths(after.pitched)) > 0.85
    assert notes_kept(sixteenths(backing(after)), sixteenths(before.pitched)) < 0.6
    assert np.isin(backing(after)["pitch"] % 12, [0, 2, 4, 5, 7, 9, 11]).all()


@pytest.mark.parametrize("genre", GENRES)
@pytest.mark.parametrize("seed", range(3))
def test_a_bass_note_outside_its_chord_moves_on_by_step(model, genre, seed):
    data = band_file(band(seed), bpm=100)
    chords, bass = (
        analysed(data).chart.harmony["chord"],
        part(transferred(model, data, genre, seed=seed), "Bass"),
    )
    in_chord = CHORD_TONES[chords[bass["start"].astype(int)], bass["pitch"] % 12]
    assert in_chord[bass["start"] % 4 == 0].all() and bass["pitch"][-1] % 12 == 0
    assert np.isin(np.abs(np.diff(bass["pitch"]))[~in_chord[:-1]], (1, 2)).all()


@pytest.mark.parametrize("genre", GENRES)
def test_the_chords_and_the_bass_keep_clear_of_a_low_tune(model, genre):
    parts = band()
    parts[0] = [(start, end, pitch - 24) for start, end, pitch in parts[0]]
    parts[1] = [(start, end, pitch + 12) for start, end, pitch in parts[1]]
    after = transferred(model, band_file(parts), genre, melody_track=1)
    tune = part(after, "Melody")["pitch"].mean()
    assert np.mean(part(after, "Accompaniment")["pitch"] > tune) > 0.8
    assert np.mean(part(after, "Bass")["pitch"] < tune) > 0.95


def test_the_chords_stay_put_while_the_tune_dips_for_a_moment(model):
    def sketch(dip):
        parts = band(bars=24)
        parts[0] = [(beat, beat + 1, dip if 40 <= beat < 60 else 60) for beat in range(96)]
        chart = analysed(band_file(parts), 1).chart
        style = model.generator("pop").styles[0]
        laid = place_style(style, chart, find_form(chart), np.full(len(chart.beats), 0.5))[0]
        return laid[laid[:, CHORD_SIZE] > 0, CHORD_LOW] + LOWEST_PITCH

    assert sketch(55).max() <= sketch(60).max() < sketch(48).max()


def test_jazz_chords_cluster_under_g3_no_more_than_real_jazz_does(model):
    shares = []
    for seed in range(4):
        chords = part(transferred(model, ODE.read_bytes(), "jazz", source="classic", seed=seed), "Accompaniment")
        roll = piano_roll(sixteenths(chords))[SOUNDING, :, : 57 - LOWEST_PITCH]
        shares.append((roll[:, :-2] & roll[:, 2:]).any(axis=1).mean())
    assert np.mean(shares) < 0.05


@pytest.mark.parametrize(
    ("metre", "bar"), [((3, 4), 3), ((2, 4), 2), ((6, 8), 3), ((12, 8), 6), ((5, 4), 5), ((7, 8), 3.5)]
)
@pytest.mark.parametrize("genre", GENRES)
def test_the_bass_marks_the_bar_lines_of_any_metre(model, metre, bar, genre):
    after = transferred(model, band_file(band(bar=bar), metre), genre)
    assert np.isin(np.arange(16) * bar, part(after, "Bass")["start"]).mean() >= 0.8
    assert [(event.numerator, event.denominator) for _, event in after.events_of("time_signature")] == [metre]


@pytest.mark.parametrize("genre", GENRES)
def test_silence_stays_silent_and_the_ending_is_one_held_chord(model, genre):
    parts = {channel: [note for note in notes if not 16 <= note[0] < 24] for channel, notes in band().items()}
    after = transferred(model, band_file(parts), genre)
    assert not ((after.notes["end"] > 16) & (after.notes["start"] < 24)).any()
    last_bar = backing(after)[backing(after)["start"] >= 60]
    assert set(last_bar["start"]) == {60} and last_bar["end"].min() > 63.5 and after.notes["end"].max() <= 64


def test_a_repeated_passage_is_treated_alike(model):
    parts = {
        channel: [(a + 32 * n, b + 32 * n, p) for n in range(4) for a, b, p in notes]
        for channel, notes in band(bars=8).items()
    }
    notes = backing(transferred(model, band_file(parts), "pop"))
    second, third = (notes[notes["start"] // 32 == n] for n in (1, 2))
    third["start"] -= 32
    assert notes_kept(sixteenths(second), sixteenths(third)) > 0.97


@pytest.mark.parametrize("genre", GENRES)
def test_a_bare_melody_gets_an_accompaniment_after_its_pickup(model, genre):
    after = transferred(model, GREENSLEEVES.read_bytes(), genre)
    assert rows(part(after, "Melody")) == rows(read_midi(GREENSLEEVES).notes)
    assert backing(after)["start"].min() == 3
    assert set(part(after, "Accompaniment")["start"] // 6) >= set(range(1, 8))
    assert part(after, "Bass")["pitch"][-1] % 12 == 9


def test_a_long_change_of_tempo_gets_its_own_style_and_a_short_one_does_not(model):
    def changing(bars):
        return band_file(band(bars=56), bpm=60, extra=[(4 * 28, tempo(200)), (4 * (28 + bars), tempo(60))])

    assert len(find_movements(analysed(changing(4)).chart)) == 1
    fast, slow = find_movements(analysed(changing(16)).chart)
    assert np.flatnonzero(fast).tolist() == list(range(4 * 28, 4 * 44)) and (fast != slow).all()
    for seed in range(4):
        starts = np.unique(backing(transferred(model, changing(16), "classic", seed=seed))["start"])
        assert np.isin(np.arange(56) * 4, starts).all()
        assert fast[starts.astype(int)].sum() / (64 * 60 / 200) < 11  # strikes a second


def test_windows_join_without_a_seam(model):
    analysis, generator = analysed(band_file(band(bars=70))), model.generator("jazz")
    chart, offbeat = analysis.chart, find_timing(analysis, None, 1).after
    inputs = (
        lead_roll(chart),
        harmony_planes(chart),
        place_style(generator.styles[0], chart, find_form(chart), offbeat)[0],
    )
    whole = generator.session.run("scores", *(values[None].astype(np.float32) for values in inputs))[0]
    np.testing.assert_allclose(generator.scores(*inputs), whole, atol=1e-3)


def test_strength_goes_from_untouched_to_rewritten(model):
    data = band_file(band(bars=48))
    before = parse_midi(data).pitched
    fields = "start", "end", "pitch", "velocity", "channel"
    assert rows(transferred(model, data, "jazz", strength=0).notes, *fields) == rows(before, *fields)
    left = [
        notes_kept(sixteenths(before), sixteenths(transferred(model, data, "jazz", strength=s).notes))
        for s in (0.25, 0.5, 1)
    ]
    assert 1 > left[0] > left[1] > left[2]


@pytest.mark.parametrize(
    "notes", [[(0, 1, 60)], [(0, 0.01, 127)], [(3.9, 4, 0)], [(n, n + 1, (21, 120)[n % 2]) for n in range(16)]]
)
@pytest.mark.parametrize("genre", GENRES)
def test_tiny_and_extreme_songs_keep_their_pitches(model, notes, genre):
    after = transferred(model, band_file({0: notes}), genre)
    assert part(after, "Melody")["pitch"].tolist() == [pitch for _, _, pitch in notes]


@pytest.mark.parametrize("genre", GENRES)
@pytest.mark.parametrize("seed", range(3))
def test_the_bass_states_the_inputs_bass_note_at_each_change(model, genre, seed):
    parts = band(seed)
    bass = part(transferred(model, band_file(parts), genre, seed=seed), "Bass")
    changes = {start: pitch % 12 for (_, _, before), (start, _, pitch) in pairwise(parts[2]) if pitch != before}
    assert {start: pitch % 12 for start, pitch in rows(bass, "start", "pitch") if start in changes} == changes
