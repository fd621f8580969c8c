"""Matches what a user types to the genres that a model or a data set has."""

from collections.abc import Collection

from tuneit.errors import UsageError

OTHER_SPELLING = {"classical": "classic", "classic": "classical"}


def match_genre(name: str, genres: Collection[str]) -> str:
    typed = name.strip().casefold()
    for spelling in (typed, OTHER_SPELLING.get(typed, typed)):
        if spelling in genres:
            return spelling
    raise UsageError(f"unknown genre '{name}': choose from {', '.join(genres)}")
