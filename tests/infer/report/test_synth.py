"""The sounds, rendered offline in a real browser."""

from itertools import combinations

import numpy as np
import pytest

import tuneit
from making import ODE

RENDER = """async (notes) => {
    const context = new OfflineAudioContext(1, 44100, 44100), synth = new Synth(context), bus = synth.bus();
    for (const [pitch, program, velocity] of notes) synth.sound(bus, {pitch, program, velocity}, 0.1, 0.9);
    return [...(await context.startRendering()).getChannelData(0)];
}"""


@pytest.fixture
def render(page, tmp_path):
    page.goto(tuneit.compare(ODE, ODE, tmp_path / "page.html").as_uri())
    return lambda *notes: np.array(page.evaluate(RENDER, notes))


def test_a_whole_orchestra_does_not_clip(render):
    tutti = [
        (pitch, program, 127)
        for pitch in (36, 48, 55, 60, 64, 67, 72, 79)
        for program in (0, 33, 48, 56, 60, 73, 128) * 2
    ]
    assert 0.5 < np.abs(render(*tutti)).max() < 0.98


@pytest.mark.parametrize(
    "sounds",
    [[(57, program) for program in (0, 25, 33, 89, 73)], [(pitch, 128) for pitch in (36, 38, 42, 49)]],
    ids=["band", "kit"],
)
def test_each_sound_can_be_told_from_the_others(render, sounds):
    def spectrogram(samples):
        assert np.abs(samples).max() > 0.02
        bands = np.add.reduceat(
            np.abs(np.fft.rfft(samples.reshape(20, -1))) ** 2, [0, 6, 16, 27, 38, 60, 120, 300], axis=1
        )
        return (bands**0.25).ravel() / np.linalg.norm(bands**0.25)

    looks = [spectrogram(render((*sound, 100))) for sound in sounds]
    assert max(a @ b for a, b in combinations(looks, 2)) < 0.96
