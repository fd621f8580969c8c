"""Music with human labels, for the analysis networks: one zip file, split by piece across all collections."""

import json
import zipfile
from dataclasses import asdict, dataclass
from pathlib import Path, PurePosixPath

import numpy as np
from tqdm import tqdm

from tuneit.batch.files import atomic_path, check_output, exists, is_folder, midi_files
from tuneit.batch.sources import read_midi
from tuneit.batch.workers import parallel_map
from tuneit.errors import MidiError, TuneitError
from tuneit.midi.read import parse_midi
from tuneit.music.arrays import Ints
from tuneit.music.song import Song
from tuneit_train.data.pieces import bare_title, find_pieces, split_by_piece, tunes

FORMAT_VERSION = 1
LABELLED = "labelled.zip"
TEST_SHARE = 0.15  # some collections are small
# Collections by their folders. Songs in any other folder are labelled only by their time signatures and track names.
FOLDERS = {
    "labelled/pop909": "pop909",
    "labelled/bps-fh": "classical",
    "labelled/when-in-rome": "classical",
    "labelled/nottingham": "nottingham",
    "labelled/asap": "asap",
    "pop/pop909-cl": "pop909-cl",
    "named-melody": "named-melody",
    "classic/piano-midi-de": "piano",
    "classic": "classic",
}
SONGS, CHARTS, CHARTS_FILE = "songs", "jazz-charts", "labelled/jazz-charts/standards.json"
LABEL_SUFFIXES = (".lab", ".beats", ".key")


@dataclass(frozen=True)
class Piece:
    name: str
    collection: str
    split: str


class Labelled:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self._archive = zipfile.ZipFile(folder / LABELLED)
            index = json.loads(self._archive.read("index.json"))
        except (OSError, KeyError, ValueError, zipfile.BadZipFile) as error:
            raise TuneitError(f"{folder}: not labelled data (make it with tuneit-train prepare --labelled)") from error
        if index["format_version"] > FORMAT_VERSION:
            raise TuneitError(f"{folder}: data format {index['format_version']} needs a newer tuneit")
        self._pieces = [Piece(**piece) for piece in index["pieces"]]

    def pieces(self, collection: str, split: str, limit: int | None = None) -> list[Piece]:
        """In a fixed random order, so that the first few are a fair sample."""
        chosen = [piece for piece in self._pieces if (piece.collection, piece.split) == (collection, split)]
        return [chosen[i] for i in np.random.default_rng(0).permutation(len(chosen))[:limit]]

    def content(self, piece: Piece) -> bytes:
        return self._archive.read(piece.name)

    def song(self, piece: Piece) -> Song:
        return parse_midi(self.content(piece), piece.name)

    def rows(self, piece: Piece, suffix: str) -> list[list[str]]:
        """The lines of the label file beside the piece, if it has one."""
        path = zipfile.Path(self._archive, str(PurePosixPath(piece.name).with_suffix(suffix)))
        return [line.split() for line in path.read_text().splitlines() if line.strip()] if path.exists() else []


def prepare_labelled(source: Path, out: Path, jobs: int | None = None, force: bool = False) -> list[Piece]:
    check_output(out / LABELLED, [source], force)
    if not is_folder(source / "labelled"):
        raise TuneitError(f"{source}: has no folder named labelled")
    paths = [path for path in midi_files(source) if _collection(path.relative_to(source).as_posix())]
    names, collections, fingerprints = [], [], []
    with atomic_path(out / LABELLED) as partial, zipfile.ZipFile(partial, "w") as archive:
        for path, hashes in zip(
            paths, tqdm(parallel_map(_tunes, paths, jobs, 8), total=len(paths), disable=None), strict=True
        ):
            if hashes is not None:
                for file in filter(Path.exists, [path, *map(path.with_suffix, LABEL_SUFFIXES)]):
                    archive.writestr(file.relative_to(source).as_posix(), file.read_bytes())
                names.append(path.relative_to(source).as_posix())
                collections.append(_collection(names[-1]))
                fingerprints.append(hashes)
        charts = json.loads((source / CHARTS_FILE).read_bytes()) if exists(source / CHARTS_FILE) else []
        for number, chart in enumerate(charts):
            names.append(f"{CHARTS}/{number}/{chart['Title'].replace('/', ' ')}.json")
            archive.writestr(names[-1], json.dumps(chart))
            collections.append(CHARTS)
            fingerprints.append(np.zeros(0, np.int64))
        if not names:
            raise TuneitError(f"{source}: no usable music")
        titles = list(map(bare_title, names))
        splits = split_by_piece(find_pieces(titles, fingerprints), titles, collections, TEST_SHARE)
        pieces = [Piece(*row) for row in zip(names, collections, splits, strict=True)]
        archive.writestr(
            "index.json", json.dumps({"format_version": FORMAT_VERSION, "pieces": list(map(asdict, pieces))})
        )
    return pieces


def _collection(name: str) -> str:
    others = "" if name.startswith("labelled/") else SONGS
    return next((collection for folder, collection in FOLDERS.items() if name.startswith(f"{folder}/")), others)


def _tunes(path: Path) -> Ints | None:
    try:
        notes = read_midi(path).pitched
    except MidiError:
        return None
    return tunes(notes) if len(notes) else None
