import numpy as np
import pytest

from tuneit.arranger.sketch import BASS_LENGTH, CHORD_HIGH, CHORD_LENGTH, CHORD_LOW, CHORD_SIZE
from tuneit_train.styles.audition import Profile, Trials
from tuneit_train.styles.figures import is_playable
from tuneit_train.styles.variations import vary
from tuneit_train.styles.weighing import weigh


@pytest.mark.parametrize("genre", ["classic", "jazz", "pop"])
def test_variations_differ_stay_playable_and_leave_their_source_alone(model, genre):
    styles, rng = model.generator(genre).styles, np.random.default_rng(0)
    originals = [style.figures.copy() for style in styles]
    varied = [vary(style, styles, rng) for style in styles]
    assert all(np.array_equal(style.figures, own) for style, own in zip(styles, originals, strict=True))
    assert np.mean([not np.array_equal(style.figures, own) for style, own in zip(varied, originals, strict=True)]) > 0.7
    for figures in (style.figures for style in varied):
        assert is_playable(figures).all() and (figures[..., BASS_LENGTH] >= 0).all()
        assert np.array_equal(figures[..., CHORD_SIZE] > 0, figures[..., CHORD_LENGTH] > 0)
        assert (figures[..., CHORD_LOW] <= figures[..., CHORD_HIGH]).all()


def test_weights_bring_the_mean_texture_near_real_music():
    def with_notes(count):
        return Profile({"notes": count}, np.zeros(0), np.zeros(0), np.zeros((0, 0)))

    counts = np.array([20.0] * 8 + [100.0] * 8 + [300.0])
    trials = Trials([with_notes(count) for count in counts], np.full(len(counts), 0.95), np.ones((len(counts), 3)))
    _, use = weigh(trials, with_notes(100.0), [with_notes(50.0)], None)
    assert counts.mean() < 75 and 85 < use @ counts < 115
    assert use.min() > 0.02


@pytest.mark.parametrize(("chances", "barred"), [([0.3, 0.7, 0.9], [0]), ([0.2, 0.3, 0.4], [])])
def test_a_style_that_does_not_pass_for_the_genre_is_barred_unless_none_does(chances, barred):
    def rated(chance):
        return Profile({"notes": 100.0}, np.array([1 - chance, chance]), np.zeros(1), np.ones((1, 1)))

    trials = Trials([rated(chance) for chance in chances], np.full(3, 0.95), np.ones((3, 2)))
    weights, _ = weigh(trials, rated(0.2), [rated(0.1)], target=1, least_verdict=0.5)
    assert np.flatnonzero(weights < 0.01).tolist() == barred and weights.sum() == pytest.approx(1)
