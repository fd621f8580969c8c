"""What `tuneit styles` says of a style."""

from dataclasses import dataclass

from tuneit.music.general_midi import instrument_name
from tuneit.styles.band_notes import DRUMS
from tuneit.styles.style import Style

TEMPO_RANGE = 1.3  # a style is at home within this factor of its own tempo


@dataclass(frozen=True)
class StyleInfo:
    genre: str
    name: str
    metre: str
    tempo: tuple[int, int]
    swings: bool
    instruments: dict[str, str]  # by track


def describe_style(style: Style, genre: str) -> StyleInfo:
    instruments = {
        name: "Drums" if number == DRUMS else instrument_name(style.parts[number].program)
        for number, name in style.track_names.items()
    }
    tempo = 5 * round(style.tempo / TEMPO_RANGE / 5), 5 * round(style.tempo * TEMPO_RANGE / 5)
    return StyleInfo(genre, style.name, style.metre, tempo, style.swings, instruments)
