import numpy as np
import pytest

from making import band, band_file, broken_chords
from tuneit_train.data.dataset import Dataset
from tuneit_train.data.prepare import prepare


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """Two made-up genres: swung block chords, and straight broken ones."""
    root = tmp_path_factory.mktemp("corpus")
    for genre in ("Stomp", "ripple"):
        (root / genre).mkdir()
        for number in range(13):
            parts = band(number, swing=2 / 3) if genre == "Stomp" else broken_chords(band(100 + number))
            (root / genre / f"{number}{genre}.mid").write_bytes(band_file(parts))
    return root


@pytest.fixture(scope="session")
def data(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    prepare(corpus, folder, jobs=1)
    return Dataset(folder)


@pytest.fixture
def published():
    rng = np.random.default_rng(0)
    return {
        f"{genre}_{split}": rng.random((size, 64, 84)) < 0.03
        for genre in ("jazz", "pop")
        for split, size in (("train", 20), ("test", 3))
    }
