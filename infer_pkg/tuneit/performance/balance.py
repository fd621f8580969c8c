"""Sets each track's volume and pan, so that the melody stands clear of the band without burying it."""

from itertools import cycle

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.arranger.written import ACCOMPANIMENT, BASS, DRUMS, FILLS, MELODY
from tuneit.music.array_tools import is_in, percentile
from tuneit.music.arrays import Floats, Notes
from tuneit.music.general_midi import CRASHES, SNARES
from tuneit.styles.style import Part

VOLUMES = {MELODY: 104, ACCOMPANIMENT: 96, BASS: 100, FILLS: 96, DRUMS: 96}
FURTHER_PARTS = 84
CENTRE, SIDES = 64, (48, 88, 32, 100, 40, 80)
# In decibels: the melody over the whole band in its fuller bars, and how far the faders may go to get that.
MARGIN, FURTHEST_DOWN, FURTHEST_UP = 4.5, 6.0, 12.0
FULLER_BARS = 25  # a percentile
# A-weighted decibels over the piano, for half a second near F#4: the mean of the FluidR3 and TimGM6mb SoundFonts.
PROGRAM_LEVELS = np.array([
    0, 0, 5, 0, 5, 3, 5, 7, 3, 6, 5, 3, 1, -3, 9, 1, 2, 6, 5, 7, 9, 6, 9, 6, 5, 3, 8, 4, 1, 9, 12, 12,
    3, 8, 6, 7, 2, 0, 2, 8, 8, 6, 6, 6, 4, 1, 4, -3, 4, 2, 4, 5, 6, 5, 4, 3, 8, 10, 8, 5, 11, 7, 6, 7,
    8, 9, 7, 5, 8, 6, 5, 11, 6, 7, 6, 6, 6, 7, 7, 8, 8, 9, 8, 7, 9, 8, 4, 8, 6, -2, 4, 6, 4, 6, 5, 3,
    7, 6, 3, 7, 6, -4, 6, 8, 2, 5, 1, 5, -1, 10, 7, 9, *[0] * 16,
])  # fmt: skip
MEASURED_PITCH, MEASURED_SECONDS, PER_SEMITONE = 66, 0.5, 0.2
CRASH_LEVEL, SNARE_LEVEL, DRUM_LEVEL = 3, -3, -10
BOWED, SLOW_ATTACK = range(40, 44), 6  # decibels that a note lacks at its start, where the ear picks it out
STRUCK = frozenset([*range(16), *range(24, 29), *range(32, 38), 45, 46, 47])  # their notes die away


def volumes(tracks: dict[str, Notes], parts: dict[str, Part], analysis: Analysis) -> dict[str, int]:
    faders = {name: VOLUMES.get(name, FURTHER_PARTS) for name in tracks}
    power = {
        name: _power(name, notes, parts[name].program, analysis) * faders[name] ** 4 for name, notes in tracks.items()
    }
    tune = power.pop(MELODY, np.zeros(1))
    band = np.sum([np.zeros_like(tune), *power.values()], axis=0) if tune.any() else tune
    together = (tune > 0) & (band > 0)
    if not together.any():
        return faders
    margin = percentile(10 * np.log10(tune[together] / band[together]), FULLER_BARS)
    # In General MIDI, power goes as the fourth power of volume. The melody makes half of the move and the band half.
    gain = 10 ** (np.clip(MARGIN - margin, -FURTHEST_DOWN, FURTHEST_UP) / 80)
    moved = {name: fader * (gain if name == MELODY else 1 / gain) for name, fader in faders.items()}
    return {name: round(fader * min(127 / max(moved.values()), 1)) for name, fader in moved.items()}


def _power(name: str, notes: Notes, program: int, analysis: Analysis) -> Floats:
    """In each bar, estimated from the notes. For the melody, over the part of the bar in which it sounds."""
    song, lines = analysis.song, analysis.grid.bar_lines
    bar, pitch = np.searchsorted(lines[1:-1], notes["start"] + 0.1), notes["pitch"]
    seconds = song.seconds(notes["end"]) - song.seconds(notes["start"])
    if name == DRUMS:
        level = np.select([is_in(pitch, CRASHES), is_in(pitch, SNARES)], [CRASH_LEVEL, SNARE_LEVEL], DRUM_LEVEL)
        sounding = np.full(len(notes), MEASURED_SECONDS)
    else:
        level = PROGRAM_LEVELS[program] + PER_SEMITONE * np.minimum(pitch - MEASURED_PITCH, 6)
        level -= SLOW_ATTACK * (name == MELODY and program in BOWED)
        sounding = np.sqrt(seconds * MEASURED_SECONDS) if program in STRUCK else seconds
    energy = np.bincount(bar, 10 ** (level / 10) * (notes["velocity"] / 100) ** 4 * sounding, len(lines) - 1)
    whole = np.diff(song.seconds(lines))
    return energy / np.maximum(
        np.minimum(np.bincount(bar, seconds, len(whole)), whole) if name == MELODY else whole, 1e-3
    )


def pans(parts: dict[str, Part]) -> dict[str, int]:
    """The melody, the bass and the drums are in the middle, and so are the chords if the bass's player has them."""
    is_one_player = BASS in parts and ACCOMPANIMENT in parts and parts[BASS].program == parts[ACCOMPANIMENT].program
    central = (MELODY, BASS, DRUMS, *[ACCOMPANIMENT] * is_one_player)
    return dict.fromkeys(parts, CENTRE) | dict(zip((name for name in parts if name not in central), cycle(SIDES)))
