"""Builds a data set from genre folders of MIDI files, or from Brunner's phrases."""

import json
import os
import unicodedata
import zipfile
from collections import Counter
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from tqdm import tqdm

from tuneit.batch.files import atomic_path, check_output, midi_files
from tuneit.batch.workers import parallel_map
from tuneit.errors import TuneitError, UsageError
from tuneit.music.text import folded
from tuneit.runtime.genres import match_genre
from tuneit_train.data.brunner import holds_phrases, read_phrases
from tuneit_train.data.dataset import ARCHIVE, FORMAT_VERSION, INDEX, Entry
from tuneit_train.data.pieces import bare_title, find_pieces, split_by_piece, with_artists
from tuneit_train.data.records import is_under, phrase_record, song_record

SONG_PHRASES = 40  # published phrases are in song order, so that many in a row stand for one song


@dataclass(frozen=True)
class Prepared:
    entries: list[Entry]
    left_out: dict[str, str]  # file name to reason

    def counts(self) -> Counter[tuple[str, str]]:
        return Counter((entry.genre, entry.split) for entry in self.entries)


def prepare(
    source: Path,
    out: Path,
    genres: list[str] | None = None,
    drop_channels: list[tuple[str, int]] | None = None,
    jobs: int | None = None,
    force: bool = False,
    leave_out: Path | None = None,
) -> Prepared:
    """`drop_channels` pairs a folder name with a channel, from 0, that holds no music there, such as chord labels.

    `leave_out` is a text file that lists songs to leave out, one path from `source` a line.
    """
    if not source.exists():
        raise TuneitError(f"{source}: no such file or directory")
    check_output(out / ARCHIVE, [source], force)
    kind = "phrases" if holds_phrases(source) else "songs"
    if kind == "phrases" and (leave_out or drop_channels):
        raise UsageError(f"{source}: holds phrases, which have no songs to leave out and no channels to drop")
    with atomic_path(out / ARCHIVE) as path, zipfile.ZipFile(path, "w") as archive:
        if kind == "phrases":
            prepared = _add_phrases(archive, source, genres or [], jobs)
        else:
            prepared = _add_songs(archive, source, genres or [], leave_out, drop_channels or [], jobs)
        if not prepared.entries:
            raise TuneitError(f"{source}: no usable music; expected one folder of MIDI files a genre")
        index = {"format_version": FORMAT_VERSION, "kind": kind, **asdict(prepared)}
        archive.writestr(INDEX, json.dumps(index), zipfile.ZIP_DEFLATED)
    return prepared


def _listed(file: Path, source: Path, songs: list[Path]) -> set[Path]:
    try:
        lines = [line.strip() for line in file.read_text("utf-8-sig").splitlines()]
    except (OSError, ValueError) as error:
        raise TuneitError(f"{file}: cannot read the list of songs: {error}") from error

    def spelling(path: Path) -> str:
        return unicodedata.normalize("NFC", os.path.abspath(path))  # noqa: PTH100  # links stay as they are listed

    known = {spelling(song): song for song in songs}
    listed = {line: known.get(spelling(source / line.replace("\\", "/"))) for line in lines if line and line[0] != "#"}
    if missing := [line for line, song in listed.items() if song is None]:
        raise TuneitError(f"{file}: lists {missing[0]}, which is not a song in a genre's folder of {source}")
    return set(filter(None, listed.values()))


def _chosen(wanted: list[str], genres: set[str]) -> set[str]:
    return {match_genre(name, sorted(genres)) for name in wanted} or genres


def _add_songs(
    archive: zipfile.ZipFile,
    source: Path,
    wanted: list[str],
    leave_out: Path | None,
    drop_channels: list[tuple[str, int]],
    jobs: int | None,
) -> Prepared:
    songs = {
        path: folded(folder.name)
        for folder in sorted(source.glob("*"))
        if folder.is_dir()
        for path in midi_files(folder)
    }
    unwanted = _listed(leave_out, source, list(songs)) if leave_out else set()
    for folder, _ in drop_channels:
        if not any(is_under(folder, path, source) for path in songs):
            raise UsageError(f"--drop-channel: {source} has no songs under a folder named '{folder}'")
    chosen = _chosen(wanted, set(songs.values()))
    paths = [path for path, genre in songs.items() if genre in chosen]
    names: list[str] = []
    fingerprints, left_out = [], {}
    records = parallel_map(partial(song_record, source=source, drop_channels=drop_channels), paths, jobs)
    for path, record in zip(paths, tqdm(records, total=len(paths), unit="file", disable=None), strict=True):
        name = path.relative_to(source).as_posix()
        if isinstance(record, str):
            left_out[name] = record
            continue
        if path in unwanted:
            left_out[name] = "listed to leave out"
        else:
            archive.writestr(f"{len(names)}.npz", record[0])
        # A listed song still counts towards the split, so that cleaning moves no other song.
        names.append(name)
        fingerprints.append(record[1])
    genres = [folded(name.split("/")[0]) for name in names]
    if not names:
        return Prepared([], left_out)
    titles = list(map(bare_title, names))
    groups = with_artists(find_pieces(titles, fingerprints), names, genres)
    rows = enumerate(zip(names, genres, split_by_piece(groups, titles, genres), groups.tolist(), strict=True))
    return Prepared([Entry(f"{number}.npz", *row) for number, row in rows if row[0] not in left_out], left_out)


def _add_phrases(archive: zipfile.ZipFile, source: Path, wanted: list[str], jobs: int | None) -> Prepared:
    entries: list[Entry] = []
    published = read_phrases(source)
    genres = _chosen(wanted, {genre for genre, _ in published})
    for (genre, split), rolls in published.items():
        if genre not in genres:
            continue
        records = parallel_map(phrase_record, rolls, jobs, chunk=64)
        for number, record in enumerate(tqdm(records, f"{genre} {split}", len(rolls), unit="phrase", disable=None)):
            entries.append(
                Entry(f"{len(entries)}.npz", f"{genre}/{split}/{number}", genre, split, number // SONG_PHRASES)
            )
            archive.writestr(entries[-1].record, record)
    return Prepared(entries, {})
