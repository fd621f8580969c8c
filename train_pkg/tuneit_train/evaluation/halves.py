"""Given half of a song as the example, how many of the other half's pitch classes the band's network gets."""

import numpy as np

from tuneit.arranger.band import BandGenerator
from tuneit.music.arrays import BandNotes, Ints, Mask
from tuneit.styles.band_notes import BASS, moments
from tuneit.styles.transcription import Transcription
from tuneit_train.data.pairs import paired
from tuneit_train.evaluation.systems import Transposing


def other_half(song: Transcription, band: BandGenerator) -> dict[tuple[str, str], Mask]:
    """By part and player, for each real note: whether its strike was played with that pitch class.

    Both players have the real rhythm and chords. The network decodes freely, as in a transfer.
    """
    rng = np.random.default_rng(0)
    slots, pitches = paired(song, rng, halves=True)
    real = slots.copy()
    found: dict[tuple[str, str], Mask] = {}
    real["pitch"] = pitches
    for name, player in (("network", band), ("transposed", Transposing(**vars(band)))):
        is_hit = np.isin(
            _sounds(real), _sounds(player.voice(slots, song.sheet, song.parts, rng) if len(slots) else slots)
        )
        found |= {("bass", name): is_hit[real["part"] == BASS], ("chords", name): is_hit[real["part"] > BASS]}
    return found


def _sounds(notes: BandNotes) -> Ints:
    return moments(notes) * 12 + notes["pitch"] % 12
