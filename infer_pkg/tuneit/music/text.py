"""Users' text, made safe to show and to compare."""

import unicodedata


def printable(text: object) -> str:
    """Control codes, and bytes that are no character, are spelled out so that a terminal cannot act on them."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(text))


def folded(name: str) -> str:
    """A name for comparing: neither letter case nor the way that accents are stored counts."""
    return unicodedata.normalize("NFC", name.strip().casefold())
