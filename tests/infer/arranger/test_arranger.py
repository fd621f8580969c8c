import numpy as np
import pytest

from making import (
    GREENSLEEVES,
    ODE,
    analysed,
    backing,
    band,
    band_file,
    part,
    rewritten,
    rock_beat,
    rows,
    tempo,
    transferred,
)
from tuneit.arranger.movements import find_movements
from tuneit.batch.sources import read_midi
from tuneit.midi.read import parse_midi
from tuneit.music.measures import harmony_kept, notes_kept
from tuneit.music.piano_roll import sixteenths
from tuneit.music.skyline import near

GENRES = ["classic", "jazz", "pop"]


@pytest.mark.parametrize("genre", GENRES)
def test_the_tune_stays_over_a_new_quieter_accompaniment(model, genre):
    parts = band()
    before, after = parse_midi(band_file(parts)), transferred(model, band_file(parts), genre)
    melody = part(after, "Melody")
    assert melody["pitch"].tolist() == [pitch for _, _, pitch in parts[0]]
    assert part(after, "Bass")["pitch"].mean() < part(after, "Accompaniment")["pitch"].mean() < melody["pitch"].mean()
    assert np.percentile(backing(after)["velocity"], 90) < melody["velocity"].mean()
    assert after.notes["drum"].any() == (genre != "classic")
    assert harmony_kept(sixteenths(before.pitched), sixteenths(after.pitched)) > 0.75
    assert notes_kept(sixteenths(backing(after)), sixteenths(before.pitched)) < 0.6


@pytest.mark.parametrize("genre", GENRES)
def test_the_chords_and_the_bass_keep_clear_of_a_low_tune(model, genre):
    parts = band()
    parts[0] = [(start, end, pitch - 24) for start, end, pitch in parts[0]]
    parts[1] = [(start, end, pitch + 12) for start, end, pitch in parts[1]]
    after = transferred(model, band_file(parts), genre, melody_track=1)
    tune = part(after, "Melody")["pitch"].mean()
    assert np.mean(part(after, "Accompaniment")["pitch"] > tune) > 0.8
    assert np.mean(part(after, "Bass")["pitch"] < tune) > 0.95


def test_the_chords_stay_put_while_the_tune_dips_for_a_moment():
    def height(dip):
        parts = band(bars=24)
        parts[0] = [(beat, beat + 1, dip if 40 <= beat < 60 else 60) for beat in range(96)]
        # As one section, so that the dip does not change the band's level.
        chart = "[A]\n" + "| C | F | G | C " * 6 + "|"
        after = rewritten(band_file(parts), melody_track=1, style="chorale", chart=chart)
        chords = part(after, "Accompaniment")
        return chords["pitch"][(chords["start"] >= 44) & (chords["start"] < 56)].mean()

    assert height(55) < height(60) + 2


@pytest.mark.parametrize(
    ("metre", "bar"), [((3, 4), 3), ((2, 4), 2), ((6, 8), 3), ((12, 8), 6), ((5, 4), 5), ((7, 8), 3.5)]
)
@pytest.mark.parametrize("genre", GENRES)
def test_the_bass_and_the_drums_mark_the_bar_lines_of_any_metre(model, metre, bar, genre):
    after = transferred(model, band_file(band(bar=bar), metre), genre)
    for name in ["Bass"] + ["Drums"] * (genre != "classic"):
        assert near(np.arange(16) * bar, part(after, name)["start"], 0.11).mean() >= 0.8
    assert [(event.numerator, event.denominator) for _, event in after.events_of("time_signature")] == [metre]


@pytest.mark.parametrize("genre", GENRES)
def test_silence_stays_silent_and_the_last_chord_rings_to_the_end(model, genre):
    parts = {channel: [note for note in notes if not 16 <= note[0] < 24] for channel, notes in band().items()}
    after = transferred(model, band_file(parts), genre)
    assert not ((after.pitched["end"] > 16) & (after.pitched["start"] < 24)).any()
    assert not ((after.notes["start"] > 16) & (after.notes["start"] < 23.9)).any()
    last_bar = backing(after)[backing(after)["start"] >= 60]
    assert last_bar["start"].max() <= 62 and last_bar["end"].min() > 63.5 and after.notes["end"].max() <= 64


def test_a_repeated_passage_is_treated_alike(model):
    parts = {
        channel: [(a + 32 * n, b + 32 * n, p) for n in range(4) for a, b, p in notes]
        for channel, notes in band(bars=8).items()
    }
    notes = backing(transferred(model, band_file(parts), "pop"))
    second, third = (notes[notes["start"] // 32 == n] for n in (1, 2))
    third["start"] -= 32
    assert notes_kept(sixteenths(second), sixteenths(third)) > 0.6


@pytest.mark.parametrize("genre", GENRES)
def test_a_bare_melody_gets_an_accompaniment_after_its_pickup(model, genre):
    after = transferred(model, GREENSLEEVES.read_bytes(), genre)
    assert part(after, "Melody")["pitch"].tolist() == read_midi(GREENSLEEVES).notes["pitch"].tolist()
    assert backing(after)["start"].min() == pytest.approx(3, abs=0.06)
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
        assert near(np.arange(56) * 4.0, starts, 0.11).all()
        assert fast[starts.astype(int)].sum() / (64 * 60 / 200) < 11  # strikes a second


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


def test_without_drops_a_part_and_kept_drums_replace_the_bands(cli, tmp_path):
    (tmp_path / "in.mid").write_bytes(band_file(band() | {9: rock_beat()}))

    def written(*options):
        cli("transfer", tmp_path / "in.mid", "--to", "jazz", "-o", tmp_path / "out.mid", "--force", *options).ok()
        return read_midi(tmp_path / "out.mid")

    whole, trio = written(), written("--without", "Drums", "--without", "bass")
    assert set(trio.track_names.values()) == set(whole.track_names.values()) - {"Drums", "Bass"}
    assert rows(part(trio, "Accompaniment")) == rows(part(whole, "Accompaniment"))
    kept = written("--keep", "drums").notes
    assert sorted(kept["pitch"][kept["drum"]]) == sorted(pitch for _, _, pitch in rock_beat())
    cli("transfer", ODE, "--to", "jazz", "--without", "kazoo").fails(2, "kazoo", "drums")


def test_a_seed_gives_another_take_and_the_same_one_again(model):
    takes = [
        rows(backing(transferred(model, ODE.read_bytes(), "jazz", style="swing", seed=seed))) for seed in (1, 1, 2)
    ]
    assert takes[0] == takes[1] != takes[2]
