"""A song's genre, and what a table of songs shows beside it."""
