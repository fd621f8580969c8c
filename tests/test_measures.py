import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tuneit.analysis.voices import SILENT, highest_at
from tuneit.measures import harmony_kept, notes_kept, top_voice
from tuneit.roll import STEP_NOTE, phrases, piano_roll, runs_as_notes
from tuneit_train.evaluation.flaws import flaws
from tuneit_train.evaluation.statistics import frechet_distances, mean_with_interval
from tuneit_train.evaluation.tables import texture_table
from tuneit_train.evaluation.texture import texture


def notes(*rows):
    return np.array(list(rows), STEP_NOTE)


def test_harmony_kept_is_the_cosine_of_the_chromas():
    triad = notes((0, 64, 60), (0, 64, 64), (0, 64, 67))
    assert harmony_kept(triad, notes((0, 64, 48), (0, 64, 76), (0, 64, 55))) == pytest.approx(1)
    assert harmony_kept(triad, notes((0, 64, 60), (0, 64, 63), (0, 64, 67))) == pytest.approx(2 / 3)
    assert harmony_kept(triad, notes()) == 0


def test_a_note_is_kept_within_one_step_at_its_own_pitch():
    assert (
        notes_kept(notes((0, 1, 60), (4, 1, 62), (8, 1, 64), (12, 1, 65)), notes((1, 9, 60), (6, 1, 62), (8, 1, 76)))
        == 0.25
    )


def test_the_top_voice_is_the_highest_sounding_note_from_a3_up():
    assert top_voice(notes((0, 4, 72), (2, 1, 67), (4, 1, 67), (5, 1, 56)))[["step", "pitch"]].tolist() == [
        (0, 72),
        (4, 67),
    ]


def test_texture_of_a_phrase_worked_by_hand():
    cut = phrases(piano_roll(notes((0, 16, 40), (16, 16, 40), (2, 1, 60), (2, 2, 61))))
    found = {name: float(values[0]) for name, values in texture(cut).items()}
    shares = {"on_sixteenth_1": 0.5, "on_sixteenth_2": 0, "on_sixteenth_3": 0.5, "on_sixteenth_4": 0}
    counts = {"notes": 4, "polyphony": 35 / 32, "one_step_notes": 0.25, "steps_with_onset": 3 / 64, "clashes": 1 / 64}
    assert found == pytest.approx(counts | shares | {"bar_similarity": 5**-0.5 / 3, "restruck": 0.25, "below_c3": 0.5})


def test_flaws_tell_a_tidy_phrase_from_a_ragged_one():
    tidy = [(step, 8, pitch) for step in range(0, 64, 8) for pitch in (36, 60, 64, 67)]
    ragged = [(step + n, 5, pitch) for step in range(0, 64, 8) for n, pitch in enumerate((60, 64, 67))]
    good, bad = (
        flaws(phrases(piano_roll(notes(*rows)))) for rows in (tidy, [*ragged, (0, 8, 37), (8, 8, 49), (20, 1, 66)])
    )
    for name in ("bass_continuity", "bass_fit", "struck_together"):
        assert bad[name] < good[name] == 1
    for name in ("bass_leap", "ragged_chords", "stray_notes"):
        assert bad[name] > good[name] == 0


def test_frechet_distance_of_known_gaussians():
    goal, wider = (np.zeros(2), np.eye(2)), (np.array([3.0, 4]), 4 * np.eye(2))
    assert frechet_distances(goal, [wider, goal]) == pytest.approx([25 + 2, 0])


def test_intervals_resample_songs_not_phrases():
    value, low, high = mean_with_interval([np.ones(500), np.zeros(500)] * 2)
    assert value == 0.5 and high - low > 0.5


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(1, 30), st.integers(0, 127)), min_size=1))
def test_highest_at_agrees_with_a_plain_search(spans):
    start, length, value = np.array(spans).T
    expected = [value[(start <= time) & (time < start + length)].max(initial=SILENT) for time in range(50)]
    assert highest_at(start, start + length, value, np.arange(50)).tolist() == expected


@given(st.integers(0, 99))
def test_a_one_channel_roll_survives_becoming_notes(seed):
    roll = np.random.default_rng(seed).random((64, 84)) < 0.2
    assert (piano_roll(runs_as_notes(roll))[0] == roll).all()


def test_a_measure_that_real_music_never_has_is_shown_plain():
    real = {"texture": {"notes": 80, "restruck": 0}, "usual_texture": {"notes": [40, 120], "restruck": [0, 0]}}
    ours = {"model": {"texture": {"notes": 100, "restruck": 0.2}}}
    table = texture_table({"real": {"jazz": real}, "directions": {"pop to jazz": ours}})
    cells = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:]]
    assert cells == [["notes", "80 (x0.5-1.5)", "x1.25"], ["restruck", "0", "0.2"]]
