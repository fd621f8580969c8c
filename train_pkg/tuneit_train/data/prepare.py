"""Builds a data set from genre folders of MIDI files, or from Brunner's phrases."""

import json
import zipfile
from collections import Counter
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from tqdm import tqdm

from tuneit.batch.files import atomic_path, check_output, midi_files
from tuneit.batch.workers import parallel_map
from tuneit.errors import TuneitError
from tuneit_train.data.brunner import holds_phrases, read_phrases
from tuneit_train.data.dataset import ARCHIVE, FORMAT_VERSION, INDEX, Entry
from tuneit_train.data.pieces import find_pieces, split_by_piece
from tuneit_train.data.records import phrase_record, song_record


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
    wanted = {genre.casefold() for genre in genres or []}
    unwanted = _listed(leave_out, source) if leave_out else set()
    kind = "phrases" if holds_phrases(source) else "songs"
    with atomic_path(out / ARCHIVE) as path, zipfile.ZipFile(path, "w") as archive:
        if kind == "phrases":
            prepared = _add_phrases(archive, source, wanted, jobs)
        else:
            prepared = _add_songs(archive, source, wanted, unwanted, drop_channels or [], jobs)
        if not prepared.entries:
            raise TuneitError(f"{source}: no usable music; expected one folder of MIDI files a genre")
        index = {"format_version": FORMAT_VERSION, "kind": kind, **asdict(prepared)}
        archive.writestr(INDEX, json.dumps(index), zipfile.ZIP_DEFLATED)
    return prepared


def _listed(file: Path, source: Path) -> set[str]:
    try:
        lines = [line.strip() for line in file.read_text("utf-8-sig").splitlines()]
    except (OSError, ValueError) as error:
        raise TuneitError(f"{file}: cannot read the list of songs: {error}") from error
    names = [Path(line).as_posix() for line in lines if line and not line.startswith("#")]
    if missing := [name for name in names if not (source / name).is_file()]:
        raise TuneitError(f"{file}: lists {missing[0]}, which is not a file in {source}")
    return set(names)


def _add_songs(
    archive: zipfile.ZipFile,
    source: Path,
    wanted: set[str],
    unwanted: set[str],
    drop_channels: list[tuple[str, int]],
    jobs: int | None,
) -> Prepared:
    folders = [path for path in sorted(source.glob("*")) if not wanted or path.name.casefold() in wanted]
    paths = [path for folder in folders if folder.is_dir() for path in midi_files(folder)]
    names: list[str] = []
    fingerprints, left_out = [], {}
    records = parallel_map(partial(song_record, drop_channels=drop_channels), paths, jobs)
    for path, record in zip(paths, tqdm(records, total=len(paths), unit="file", disable=None), strict=True):
        name = path.relative_to(source).as_posix()
        if isinstance(record, str):
            left_out[name] = record
            continue
        if name in unwanted:
            left_out[name] = "listed to leave out"
        else:
            archive.writestr(f"{len(names)}.npz", record[0])
        # A listed song still counts towards the split, so that cleaning moves no other song.
        names.append(name)
        fingerprints.append(record[1])
    genres = [name.split("/")[0].casefold() for name in names]
    splits = split_by_piece(find_pieces(names, fingerprints), names, genres) if names else []
    rows = enumerate(zip(names, genres, splits, strict=True))
    return Prepared([Entry(f"{number}.npz", *row) for number, row in rows if row[0] not in unwanted], left_out)


def _add_phrases(archive: zipfile.ZipFile, source: Path, wanted: set[str], jobs: int | None) -> Prepared:
    entries: list[Entry] = []
    for (genre, split), rolls in read_phrases(source).items():
        if wanted and genre not in wanted:
            continue
        records = parallel_map(phrase_record, rolls, jobs, chunk=64)
        for number, record in enumerate(tqdm(records, f"{genre} {split}", len(rolls), unit="phrase", disable=None)):
            entries.append(Entry(f"{len(entries)}.npz", f"{genre}/{split}/{number}", genre, split))
            archive.writestr(entries[-1].record, record)
    return Prepared(entries, {})
