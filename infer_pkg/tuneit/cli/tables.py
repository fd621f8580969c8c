"""Tables for the terminal and the docs."""

from collections.abc import Sequence

from tuneit.music.text import printable


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Padded, so that it also reads well in a terminal."""
    cells = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in cells)
