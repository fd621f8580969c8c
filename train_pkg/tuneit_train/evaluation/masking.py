"""Whether the band hides the melody, on stems that FluidSynth renders."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from tuneit.music.arrays import Floats, Mask
from tuneit.music.song import Song
from tuneit.report.audio import synthesised

RATE, WINDOW = 22_050, 2048
SECONDS, PARTIALS = 20, 6


def melody_margins(song: Song, program: str, font: Path) -> tuple[float, Floats]:
    """In decibels over the whole band, in the fullest twenty seconds that have the tune.

    First the melody's A-weighted level, and then for each note that of its clearest partial, within the ear's
    critical band around it. A note under 0 is masked.
    """
    is_melody = np.isin(song.notes["track"], [track for track, name in song.track_names.items() if name == "Melody"])
    seconds = song.seconds(song.notes["start"])
    block = (seconds // SECONDS).astype(int)
    fullness = np.bincount(block, song.notes["velocity"] * ~is_melody) * np.minimum(np.bincount(block, is_melody), 20)
    chosen = block == fullness.argmax()
    start = float(song.notes["start"][chosen].min())
    tune, band = (_stem(song, chosen & own, start, program, font) for own in (is_melody, ~is_melody))

    notes, hertz = song.notes[chosen & is_melody], np.fft.rfftfreq(WINDOW, 1 / RATE)
    onsets = np.rint(RATE * (song.seconds(notes["start"]) - song.seconds(start) + 0.02)).astype(int)
    frames = onsets[:, None] + np.arange(WINDOW)
    ours, theirs = (
        np.abs(np.fft.rfft(np.pad(stem, (0, frames.max() + 1))[frames] * np.hanning(WINDOW))) ** 2
        for stem in (tune, band)
    )
    partials = 440 * 2 ** ((notes["pitch"][:, None] - 69) / 12) * np.arange(1, PARTIALS + 1)
    # Equivalent rectangular bandwidths (Glasberg and Moore, 1990).
    is_near = np.abs(hertz - partials[..., None]) <= (24.7 + 0.108 * partials[..., None]) / 2
    by_partial = _decibels(np.sum(is_near * ours[:, None], axis=2), np.sum(is_near * theirs[:, None], axis=2))
    weights = _a_weights(hertz)
    return float(_decibels((ours @ weights).sum(), (theirs @ weights).sum())), by_partial.max(axis=1)


def _decibels(power: Floats, against: Floats) -> Floats:
    return 10 * np.log10((power + 1e-12) / (against + 1e-9))


def _a_weights(hertz: Floats) -> Floats:
    square = hertz**2
    low, middle, high = (square + 20.6**2) ** 2, (square + 107.7**2) * (square + 737.9**2), (square / 12194**2 + 1) ** 2
    return square**4 / (low * middle * high)


def _stem(song: Song, chosen: Mask, start: float, program: str, font: Path) -> Floats:
    """Mono, from the time `start`."""
    notes, end = song.notes[chosen], float(song.notes["start"][chosen].max(initial=start)) + 2
    controls = song.controls[song.controls["time"] < end]
    notes["start"], notes["end"] = notes["start"] - start, np.minimum(notes["end"], end) - start
    controls["time"] = np.maximum(controls["time"] - start, 0)
    tempos = [(max(time - start, 0), message) for time, message in song.events_of("set_tempo") if time < end]
    stem = replace(song, notes=notes, controls=controls, events=tempos, length=end - start)
    with synthesised(stem, program, font, RATE) as raw:
        return np.fromfile(raw, "<f4").reshape(-1, 2).mean(axis=1)
