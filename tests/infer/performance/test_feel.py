import numpy as np
import pytest

from making import backing, band, band_file, part, transferred
from tuneit.music.skyline import near


def offbeats(notes):
    phase = notes["start"] % 1
    return np.unique(phase[phase > 0].round(2)).tolist()


def test_jazz_swings_once_and_classic_straightens(model):
    straight, swung = band_file(band()), band_file(band(swing=2 / 3))
    (swing,) = offbeats(part(transferred(model, straight, "jazz"), "Melody"))
    assert 0.6 < swing < 0.72
    again = transferred(model, swung, "jazz")
    assert offbeats(part(again, "Melody")) == pytest.approx([swing], abs=0.011)
    assert not near(backing(again)["start"] % 1, np.array([0.5]), 0.06).any()
    assert offbeats(part(transferred(model, swung, "classic"), "Melody")) == [0.5]


@pytest.mark.parametrize("genre", ["classic", "jazz", "pop"])
def test_triplets_stay_triplets(model, genre):
    parts = band()
    parts[0] = [(n / 3, (n + 1) / 3, 72 + (0, 4, 7)[n % 3]) for n in range(3 * 64)]
    after = transferred(model, band_file(parts), genre)
    assert offbeats(part(after, "Melody")) == [0.33, 0.67]
    assert near(after.notes["start"] % 1, np.arange(4) / 3, 0.11).all()


def test_kept_drums_swing_with_the_rest(model):
    after = transferred(model, band_file(band()), "jazz", keep=("drums",))
    assert after.notes["start"][after.notes["drum"]].tolist() == part(after, "Melody")["start"].tolist()
