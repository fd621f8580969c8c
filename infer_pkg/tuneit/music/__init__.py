"""Songs, grids, piano rolls and chords as plain values."""
