"""Trains the networks that read a song: melody, bars, beats and chords."""
