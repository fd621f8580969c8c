"""What players of each genre do beyond the bars of a style."""

from enum import Enum, auto
from typing import NamedTuple


class Ending(Enum):
    HELD = auto()
    ARPEGGIO = auto()
    CYMBAL_ROLL = auto()
    STAB = auto()


class Conventions(NamedTuple):
    reharmonise: float = 0.0  # the default
    jazz_chords: bool | None = None  # or plainer ones; with None, whichever the style's own chords are
    ending: Ending = Ending.HELD
    detached: bool = False  # the tune shortens its notes on the beat, and accents those off it
    strides: bool = False  # the bass starts a dominant on its fifth
    orchestrates: bool = True  # parts come and go, and add runs and answers that the style's bars lack


BY_GENRE = {
    "classic": Conventions(0.5, False, Ending.ARPEGGIO),
    "country": Conventions(0.5, False),
    "dance": Conventions(0.5, False, Ending.STAB),
    "funk": Conventions(0.0, True, Ending.STAB, detached=True),
    "jazz": Conventions(0.5, True, Ending.CYMBAL_ROLL, detached=True),
    "pop": Conventions(0.5, False),
    "ragtime": Conventions(0.5, False, Ending.STAB, detached=True, strides=True),
    "rock": Conventions(0.5, False, Ending.CYMBAL_ROLL),
}


def conventions_of(genre: str | None) -> Conventions:
    """With no genre the style is a user's example, which is played as it stands."""
    return BY_GENRE.get(genre.casefold(), Conventions()) if genre else Conventions(orchestrates=False)
