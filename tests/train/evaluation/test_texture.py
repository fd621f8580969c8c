import numpy as np
import pytest

from tuneit.music.piano_roll import STEP_NOTE, phrases, piano_roll
from tuneit_train.evaluation.flaws import flaws
from tuneit_train.evaluation.tables import texture_table
from tuneit_train.evaluation.texture import texture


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


def test_a_measure_that_real_music_never_has_is_shown_plain():
    real = {"texture": {"notes": 80, "restruck": 0}, "usual_texture": {"notes": [40, 120], "restruck": [0, 0]}}
    ours = {"model": {"texture": {"notes": 100, "restruck": 0.2}}}
    table = texture_table({"real": {"jazz": real}, "directions": {"pop to jazz": ours}})
    cells = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:]]
    assert cells == [["notes", "80 (x0.5-1.5)", "x1.25"], ["restruck", "0", "0.2"]]


def notes(*rows):
    return np.array(list(rows), STEP_NOTE)
