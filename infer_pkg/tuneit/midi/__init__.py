"""MIDI files to songs and back."""
