"""What a file's system exclusive messages tell a synthesiser."""

from dataclasses import dataclass, field

from tuneit.music.general_midi import CHANNELS, DRUM_CHANNEL

YAMAHA = 0x43  # a message starts with its maker: 0x41 is Roland, and 0x7E and 0x7F are universal
GM2_DRUM_BANK, XG_DRUM_BANKS = 120, (126, 127)
NO_SHIFT = 0x40

Sysex = tuple[int, ...]


@dataclass
class Setup:
    drum_banks: tuple[int, ...] = (GM2_DRUM_BANK,)
    drums: dict[int, bool] = field(default_factory=dict)  # by channel, where a message says so
    channel_shifts: dict[int, int] = field(default_factory=dict)  # in semitones
    port_shifts: dict[int, int] = field(default_factory=dict)

    def has_drums(self, channel: int) -> bool:
        return self.drums.get(channel, channel % CHANNELS == DRUM_CHANNEL)

    def shift(self, channel: int) -> int:
        return self.channel_shifts.get(channel, 0) + self.port_shifts.get(channel // CHANNELS, 0)


def read_setup(messages: list[tuple[int, Sysex]]) -> Setup:
    """From (port, data) pairs, in GS, XG and General MIDI 2."""
    setup = Setup()
    for port, data in messages:
        # To a GS synthesiser the XG drum banks are ordinary instruments.
        if len(data) >= 7 and data[0] == YAMAHA:
            setup.drum_banks = (GM2_DRUM_BANK, *XG_DRUM_BANKS)
        match data:
            case (0x41, _, 0x42, 0x12, 0x40, block, 0x15, drums, *_) if block >> 4 == 1:
                setup.drums[CHANNELS * port + _gs_channel(block)] = bool(drums)
            case (0x41, _, 0x42, 0x12, 0x40, block, 0x16, shift, *_) if block >> 4 == 1:
                setup.channel_shifts[CHANNELS * port + _gs_channel(block)] = shift - NO_SHIFT
            case (0x43, _, 0x4C, 0x08, channel, 0x07, drums, *_):
                setup.drums[CHANNELS * port + channel] = bool(drums)
            case (0x43, _, 0x4C, 0x08, channel, 0x08, shift, *_):
                setup.channel_shifts[CHANNELS * port + channel] = shift - NO_SHIFT
            case (
                (0x41, _, 0x42, 0x12, 0x40, 0, 5, shift, *_)
                | (0x43, _, 0x4C, 0, 0, 6, shift)
                | (0x7F, _, 4, 4, _, shift)
            ):
                setup.port_shifts[port] = shift - NO_SHIFT
    return setup


def is_reset(data: Sysex) -> bool:
    match data:
        case (0x7E, _, 0x09, 1 | 3) | (0x41, _, 0x42, 0x12, 0x40 | 0, 0, 0x7F, *_) | (0x43, _, 0x4C, 0, 0, 0x7E, 0):
            return True
    return False


def _gs_channel(block: int) -> int:
    """GS counts the drum part first."""
    part = block & 0x0F
    return DRUM_CHANNEL if part == 0 else part - (part <= DRUM_CHANNEL)
