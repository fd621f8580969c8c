"""Scores as rows of a table, of CSV or of JSON Lines."""

import csv
import json
from collections.abc import Callable, Iterator
from typing import Any, TextIO

from tuneit.genre.scores import Score
from tuneit.music.text import printable
from tuneit.runtime.classifier import likeliest

Row = dict[str, Any]
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# With their widths in a table. They follow `error`, so that a program that counts columns need not know of them.
FACTS = {"duration": 8, "tempo": 5, "metre": 5, "key": 8}


def rows_of(result: Score, genres: list[str], by_phrase: bool) -> Iterator[Row]:
    parts = {number + 1: odds for number, odds in result.phrases.items()} if by_phrase else {}
    for phrase, odds in parts.items() or [(None, result.probabilities)]:
        place = {"path": str(result.path)} | ({"phrase": phrase} if by_phrase else {})
        yield (
            place
            | {"genre": likeliest(odds) if odds else None}
            | {g: odds.get(g) for g in genres}
            | {"error": result.error}
            | {name: getattr(result, name) for name in FACTS}
        )


def row_writer(kind: str, stream: TextIO, genres: list[str], by_phrase: bool) -> Callable[[Row], object]:
    """Write the header, if the format has one, and return the function that writes a row."""
    phrase = ["phrase"] * by_phrase
    if kind == "jsonl":
        return lambda row: print(json.dumps(row), file=stream)
    if kind == "csv":
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(map(_inert, ["path", *phrase, "genre", *genres, "error", *FACTS]))
        # "./" keeps a spreadsheet from running a file's name, and the path still leads to the file.
        return lambda row: writer.writerow(_inert(cell, "./" if name == "path" else "'") for name, cell in row.items())

    # Rows are printed as they come, so the column of unknown width goes last.
    widths = {"genre": max(map(len, ["genre", *genres]))} | {name: max(len(name), 4) for name in [*genres, *phrase]}
    widths |= FACTS

    def print_line(cells: list[str], last: str) -> None:
        print(printable("  ".join([*map(str.ljust, cells, widths.values()), last])), file=stream)

    def print_row(row: Row) -> None:
        cells = [_shown(name, row[name]) for name in widths]
        print_line(cells, row["path"] + (f"  (error: {row['error']})" if row["error"] else ""))

    print_line(list(widths), "path")
    return print_row


def _shown(column: str, value: object) -> str:
    if not isinstance(value, float):
        return str(value or "-")
    return "{}:{:02}".format(*divmod(round(value), 60)) if column == "duration" else f"{value:.2f}"


def _inert(cell: object, prefix: str = "'") -> object:
    if not isinstance(cell, str):
        return cell
    return printable(prefix + cell if cell.lstrip(" ").startswith(FORMULA_STARTS) else cell)
