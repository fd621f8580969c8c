"""Styles of accompaniment, and choosing one for a song."""
