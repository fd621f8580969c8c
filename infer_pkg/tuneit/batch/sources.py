"""A song from wherever the user has it."""

import io
import os
import struct
from pathlib import Path
from typing import BinaryIO, TypeAlias, cast

import mido

from tuneit.analysis.chart import Chart
from tuneit.analysis.written_chart import WrittenChart, read_chart
from tuneit.batch.files import PathLike, as_path
from tuneit.errors import MidiError, TuneitError, UsageError
from tuneit.midi.read import MAX_BYTES, parse_midi
from tuneit.music.song import Song

Source: TypeAlias = PathLike | bytes | bytearray | memoryview | BinaryIO | mido.MidiFile


def read_midi(source: Source) -> Song:
    return parse_midi(read_bytes(source), name_of(source))


def path_of(source: Source) -> Path | None:
    return as_path(source) if isinstance(source, str | os.PathLike) else None


def name_of(source: Source) -> str:
    name = source if path_of(source) else getattr(source, "name", None) or getattr(source, "filename", None)
    return str(name) if isinstance(name, str | os.PathLike) else "song"


def read_bytes(source: Source) -> bytes:
    """The content, or just enough of it to tell that it is too large."""
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if isinstance(source, mido.MidiFile):
        return _saved(source)
    try:
        if path := path_of(source):
            with path.open("rb") as file:
                return file.read(MAX_BYTES + 1)
        if isinstance(source, io.TextIOBase) or not hasattr(source, "read") or getattr(source, "closed", False):
            raise UsageError(f"a song is a path, bytes, an open binary file or a mido.MidiFile, not {source!r:.60}")
        content = b""
        # A pipe gives what it has so far.
        while len(content) <= MAX_BYTES and (more := cast(BinaryIO, source).read(MAX_BYTES + 1 - len(content))):
            content += more
        return content
    except OSError as error:
        raise MidiError(f"{name_of(source)}: {(error.strerror or 'cannot be read').lower()}") from error


def _saved(file: mido.MidiFile) -> bytes:
    buffer = io.BytesIO()
    try:
        file.save(file=buffer)
    except (ValueError, TypeError, struct.error) as error:
        raise MidiError(f"{name_of(file)}: {error}") from error
    return buffer.getvalue()


def load_chart(chart: object) -> WrittenChart | None:
    """From a file, from text with bar lines or line breaks, or from what `tuneit.chart` gave."""
    if chart is None or isinstance(chart, WrittenChart):
        return chart
    if isinstance(chart, Chart) or (isinstance(chart, str) and {"|", "\n"} & set(chart)):
        return read_chart(str(chart))
    try:
        return read_chart(as_path(chart).read_text("utf-8"), str(chart))
    except OSError as error:
        raise TuneitError(f"{chart}: {(error.strerror or 'cannot be read').lower()}") from error
    except UnicodeError as error:
        raise TuneitError(f"{chart}: not UTF-8 text") from error
