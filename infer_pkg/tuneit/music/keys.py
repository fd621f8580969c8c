"""Keys, and the names of notes in them."""

import re
from typing import NamedTuple

LETTERS = "FCGDAEB"  # in fifths, from one flat
NOTE_NAME = r"[A-G](?:#|b)?"
KEY_NAME = re.compile(rf"({NOTE_NAME})[ :]*(M|m|-|(?i:maj|major|min|minor))?")
PLAIN_SIGNS = str.maketrans({"♭": "b", "♯": "#", "♮": "", "\u2212": "-", "\u2013": "-"})


def fifths_of(name: str) -> int:
    """A note's place on the line of fifths, where C is 0."""
    return LETTERS.index(name[0]) - 1 + 7 * (name.count("#") - name[1:].count("b"))


def pitch_class(name: str) -> int:
    return 7 * fifths_of(name) % 12


def note_name(pitch: int, flattest: int) -> str:
    """Of the twelve names that start at `flattest` on the line of fifths, without double signs, Cb, Fb, E# or B#."""
    flattest = min(max(flattest, -6), -1)
    sharps, letter = divmod((7 * pitch - flattest) % 12 + flattest + 1, 7)
    return LETTERS[letter] + "#" * sharps + "b" * -sharps


class Key(NamedTuple):
    sharps: int  # in its signature; flats count down
    minor: bool

    @staticmethod
    def of(tonic: int, minor: bool) -> "Key":
        return Key((7 * tonic - 3 * minor + 6) % 12 - 6, minor)

    @staticmethod
    def named(text: str) -> "Key | None":
        text = text.strip().translate(PLAIN_SIGNS).replace(" flat", "b").replace(" sharp", "#")
        if not (match := KEY_NAME.fullmatch(text[:1].upper() + text[1:])):
            return None
        minor = match[2] in ("m", "-") or (match[2] or "").lower().startswith("min")
        sharps = fifths_of(match[1]) - 3 * minor
        return Key(sharps, minor) if abs(sharps) <= 7 else Key.of(pitch_class(match[1]), minor)

    @property
    def tonic(self) -> int:
        return 7 * (self.sharps + 3 * self.minor) % 12

    @property
    def tonic_name(self) -> str:
        sharps, letter = divmod(self.sharps + 3 * self.minor + 1, 7)
        return LETTERS[letter] + "#" * sharps + "b" * -sharps

    @property
    def signature(self) -> str:
        """As a MIDI file names it."""
        return self.tonic_name + "m" * self.minor

    def transposed(self, semitones: int) -> "Key":
        return Key.of(self.tonic + semitones, self.minor) if semitones % 12 else self

    def __str__(self) -> str:
        return f"{self.tonic_name} {'minor' if self.minor else 'major'}"
