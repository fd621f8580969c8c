"""Scores as rows of a table, of CSV or of JSON Lines."""

import csv
import json
from collections.abc import Callable, Iterator
from typing import Any, TextIO

from tuneit.batch.scoring import Score
from tuneit.report.text import printable
from tuneit.runtime.classifier import likeliest

Row = dict[str, Any]
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def rows_of(result: Score, genres: list[str], by_phrase: bool) -> Iterator[Row]:
    parts = {number + 1: odds for number, odds in result.phrases.items()} if by_phrase else {}
    for phrase, odds in parts.items() or [(None, result.probabilities)]:
        place = {"path": str(result.path)} | ({"phrase": phrase} if by_phrase else {})
        yield (
            place
            | {"genre": likeliest(odds) if odds else None}
            | {g: odds.get(g) for g in genres}
            | {"error": result.error}
        )


def row_writer(kind: str, stream: TextIO, genres: list[str], by_phrase: bool) -> Callable[[Row], object]:
    """Write the header, if the format has one, and return the function that writes a row."""
    phrase = ["phrase"] * by_phrase
    if kind == "jsonl":
        return lambda row: print(json.dumps(row), file=stream)
    if kind == "csv":
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(map(_inert, ["path", *phrase, "genre", *genres, "error"]))
        # "./" keeps a spreadsheet from running a file's name, and the path still leads to the file.
        return lambda row: writer.writerow(_inert(cell, "./" if name == "path" else "'") for name, cell in row.items())

    # Rows are printed as they come, so the column of unknown width goes last.
    columns, width = ["genre", *genres, *phrase], max(map(len, ["phrase", *genres]))

    def print_line(cells: list[str], last: str) -> None:
        print(printable("  ".join([*(cell.ljust(width) for cell in cells), last])), file=stream)

    def print_row(row: Row) -> None:
        cells = [f"{row[name]:.2f}" if isinstance(row[name], float) else str(row[name] or "-") for name in columns]
        print_line(cells, row["path"] + (f"  (error: {row['error']})" if row["error"] else ""))

    print_line(columns, "path")
    return print_row


def _inert(cell: object, prefix: str = "'") -> object:
    if not isinstance(cell, str):
        return cell
    return printable(prefix + cell if cell.lstrip(" ").startswith(FORMULA_STARTS) else cell)
