"""What an arranger knows of each General MIDI instrument: its family, which names its track, and its range."""

from typing import NamedTuple


class Instrument(NamedTuple):
    family: str
    lowest: int
    highest: int


FAMILIES = ("Piano", "Keys", "Organ", "Guitar", "Bass", "Strings", "Pad", "Horns", "Synth")
# Each holds until the next program.
_INSTRUMENTS = {
    0: Instrument("Piano", 28, 100),
    4: Instrument("Keys", 29, 96),
    8: Instrument("Keys", 48, 100),
    16: Instrument("Organ", 29, 96),
    24: Instrument("Guitar", 40, 86),
    32: Instrument("Bass", 28, 62),
    38: Instrument("Bass", 24, 64),
    40: Instrument("Strings", 55, 96),
    41: Instrument("Strings", 48, 84),
    42: Instrument("Strings", 36, 76),
    43: Instrument("Strings", 28, 62),
    44: Instrument("Strings", 28, 96),
    52: Instrument("Pad", 40, 84),
    55: Instrument("Horns", 40, 84),
    58: Instrument("Horns", 28, 62),
    59: Instrument("Horns", 34, 88),
    80: Instrument("Synth", 24, 100),
    88: Instrument("Pad", 28, 100),
    104: Instrument("Guitar", 43, 86),
    108: Instrument("Keys", 48, 96),
}


def instrument(program: int) -> Instrument:
    return _INSTRUMENTS[max(first for first in _INSTRUMENTS if first <= program)]
