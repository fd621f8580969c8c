"""What a song is made of: beat, melody, bass and chords."""
