"""The numbers that MIDI and General MIDI give to messages, controllers and instruments. All count from 0."""

NOTE_OFF, NOTE_ON, CONTROL_CHANGE, PROGRAM_CHANGE, PITCH_BEND = 0x80, 0x90, 0xB0, 0xC0, 0xE0
BANK_SELECT, MODULATION, DATA_ENTRY, VOLUME, PAN, EXPRESSION, DATA_ENTRY_LOW, SUSTAIN = 0, 1, 6, 7, 10, 11, 38, 64
NRPN_LOW, NRPN_HIGH, RPN_LOW, RPN_HIGH = 98, 99, 100, 101
ALL_SOUND_OFF, RESET_CONTROLLERS, ALL_NOTES_OFF = 120, 121, 123
BEND_CENTRE, USUAL_BEND_RANGE, USUAL_VOLUME = 8192, 2, 100
CHANNELS, DRUM_CHANNEL = 16, 9

PIANOS, GUITARS, BASSES = range(8), range(24, 32), range(32, 40)
PERCUSSIVE, UNPITCHED = range(115, 120), range(115, 128)
KITS = (0, 1, 8, 16, 24, 25, 32, 40, 48, 56)
KICKS, SNARES, HATS_AND_RIDES, CRASHES = (35, 36), (37, 38, 39, 40), (42, 44, 46, 51, 53, 59), (49, 52, 55, 57)
TOMS = (41, 43, 45, 47, 48, 50)

# Each name holds until the next.
INSTRUMENTS = {
    0: "Piano", 4: "Electric piano", 6: "Harpsichord", 7: "Clavinet", 8: "Mallets", 16: "Organ", 21: "Accordion",
    22: "Harmonica", 23: "Accordion", 24: "Guitar", 32: "Bass", 40: "Violin", 41: "Viola", 42: "Cello",
    43: "Double bass", 44: "Strings", 46: "Harp", 47: "Timpani", 48: "Strings", 52: "Voice", 55: "Orchestra hit",
    56: "Trumpet", 57: "Trombone", 58: "Tuba", 59: "Trumpet", 60: "Horn", 61: "Brass", 64: "Saxophone", 68: "Oboe",
    69: "English horn", 70: "Bassoon", 71: "Clarinet", 72: "Piccolo", 73: "Flute", 74: "Recorder", 75: "Pipe",
    80: "Synth lead", 88: "Pad", 104: "Sitar", 105: "Banjo", 106: "Shamisen", 107: "Koto", 108: "Kalimba",
    109: "Bagpipe", 110: "Fiddle", 111: "Shanai", 112: "Bells", 114: "Steel drums", 115: "Percussion",
    120: "Sound effects",
}  # fmt: skip


def instrument_name(program: int) -> str:
    return INSTRUMENTS[max(first for first in INSTRUMENTS if first <= program)]
