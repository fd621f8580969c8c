"""The numbers that MIDI and General MIDI give to messages, controllers and instruments."""

NOTE_OFF, NOTE_ON, CONTROL_CHANGE, PROGRAM_CHANGE, CHANNEL_PRESSURE, PITCH_BEND = 0x80, 0x90, 0xB0, 0xC0, 0xD0, 0xE0
VOLUME, SUSTAIN = 7, 64
DRUM_CHANNEL = 9
