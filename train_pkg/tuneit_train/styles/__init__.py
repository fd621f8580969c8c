"""Finds and names a genre's typical styles, and counts its chord progressions."""
