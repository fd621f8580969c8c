"""Text that is safe to show, and tables of it."""

from collections.abc import Sequence


def printable(text: object) -> str:
    """Control codes, and bytes that are no character, are spelled out so that a terminal cannot act on them."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(text))


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Padded, so that it also reads well in a terminal."""
    cells = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in cells)
