"""Matches what a user types to the genres that a model or a data set has."""

from collections.abc import Collection

from tuneit.errors import UsageError
from tuneit.music.text import folded

OTHER_SPELLING = {"classical": "classic", "classic": "classical"}


def match_genre(name: str, genres: Collection[str]) -> str:
    known, typed = {folded(genre): genre for genre in genres}, folded(str(name))
    for spelling in (typed, OTHER_SPELLING.get(typed, typed)):
        if spelling in known:
            return known[spelling]
    raise UsageError(f"unknown genre '{name}': choose from {', '.join(genres)}")
