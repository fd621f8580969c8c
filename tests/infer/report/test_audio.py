import shutil
import wave

import mido
import numpy as np
import pytest

from making import ODE
from tuneit import TuneitError
from tuneit.report.audio import find_synthesiser


def test_audio_has_the_songs_length_and_is_neither_silent_nor_clipped(cli, tmp_path):
    try:
        find_synthesiser()
    except TuneitError as error:
        pytest.skip(str(error))
    cli("transfer", ODE, "--to", "jazz", "-o", tmp_path / "out.mid", "--audio").ok()
    with wave.open(str(tmp_path / "out.wav")) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768
        assert 0 <= file.getnframes() / file.getframerate() - mido.MidiFile(ODE).length <= 2.1
    assert 0.5 < np.abs(samples).max() < 0.95
    assert min(second.std() for second in np.array_split(samples, 32)[:29]) > 0.01


def test_missing_audio_tools_are_reported_before_any_work(cli, tmp_path, monkeypatch):
    arguments = "transfer", ODE, "--to", "jazz", "-o", tmp_path / "out.mid", "--audio"
    if shutil.which("fluidsynth"):
        cli(*arguments, "--soundfont", ODE).fails(1, "not a SoundFont")
    monkeypatch.setenv("PATH", "")
    cli(*arguments).fails(1, "install fluidsynth")
    assert list(tmp_path.iterdir()) == []
