import shutil

import pytest

from making import ODE, SAINTS


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "songs"
    (root / "sub").mkdir(parents=True)
    for name in ("a.mid", "a.kar", "b.MIDI", "sub/a.rmi", "notes.txt"):
        shutil.copy(SAINTS if name == "a.kar" else ODE, root / name)
    (root / "bad.mid").write_text("not music")
    return root


@pytest.fixture
def song(tmp_path):
    return shutil.copy(ODE, tmp_path / "mön sóng.MID")
