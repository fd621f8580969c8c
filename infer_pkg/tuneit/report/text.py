"""Text that is safe to show."""


def printable(text: object) -> str:
    """Control codes, and bytes that are no character, are spelled out so that a terminal cannot act on them."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(text))
