"""Groups the files that hold one piece of music, and splits the data by those groups."""

import hashlib
import re
from collections import Counter
from pathlib import PurePath

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from tuneit.music.array_tools import joined
from tuneit.music.arrays import Indices, Ints, Notes, Pitches
from tuneit.music.skyline import on_top, share_in_chords
from tuneit.music.song import groups

RUN_LENGTH = 8
COMMON_RUN = 12  # a run of intervals found in more files than this is a scale or a cliche
SHARED_RUNS, FEWEST_SHARED = 0.15, 8
HELD_OUT = 0.1
LOWEST_TUNE = 55
SMALL_GENRE = 50  # with fewer pieces, chance would skew the shares, so they are counted out


def fingerprint(line: Pitches) -> Ints:
    """Hashes of a tune's runs of intervals, which survive a change of key, tempo or arrangement."""
    intervals = np.diff(line).astype(np.int64)
    intervals = intervals[intervals != 0] % 12
    if len(intervals) < RUN_LENGTH:
        return np.zeros(0, np.int64)
    return np.unique(np.convolve(intervals, 12 ** np.arange(RUN_LENGTH), "valid"))


def tunes(notes: Notes) -> Ints:
    """Fingerprints of the skyline and of each single line, which need no network, so retraining moves no piece."""
    parts = [notes[rows] for rows in groups(notes["part"]).values()]
    lines = [part for part in parts if share_in_chords(part) < 0.1 and np.median(part["pitch"]) >= LOWEST_TUNE]
    return np.unique(np.concatenate([fingerprint(own["pitch"][on_top(own)]) for own in [notes, *lines]]))


def bare_title(name: str) -> str:
    """Without a subtitle in brackets or a second set of initials, and with any artist set off as `title` expects."""
    name = re.sub(r"(?<=\w) ?\(\D*\)(?=\.\w+$)", "", name.replace(" - ", "_-_"))
    return re.sub(r"(_[a-z]{2})_[a-z]{2}(?=\.mid$)", r"\1", name)


def artist(name: str) -> str:
    """From `Artist - Title`, in a form that `The Kinks`, `Kinks` and `Rogers Kenny` do not upset. Empty if absent."""
    credit, dash, _ = PurePath(name).stem.replace("_", " ").partition(" - ")
    return " ".join(sorted(set(re.findall(r"[^\W\d]+", credit.casefold())) - {"the", "and"})) if dash else ""


def title(name: str) -> str:
    """A file's name without the artist, version and sequencer's initials that collections add to it."""
    stem = PurePath(name).stem.split("_-_")[-1]
    if stem.count("_") and not re.search(r"\d", stem.split("-")[0]):
        stem = re.sub(r"(-.*|_[a-z]{2,3}\d?)$", "", stem) if stem[0].islower() else stem
    letters = re.sub(r"\W|_", "", stem.casefold())
    # A lone final digit marks a take, except in a numbered series.
    return re.sub(r"^(\D{6,})\d$", r"\1", letters) or stem


def find_pieces(names: list[str], fingerprints: list[Ints]) -> Indices:
    """A piece number for each file. Files with the same title or much of the same tune share one."""
    sizes = np.array([len(hashes) for hashes in fingerprints])
    _, column, counts = np.unique(np.concatenate(fingerprints), return_inverse=True, return_counts=True)
    row, rare = np.repeat(np.arange(len(names)), sizes), counts[column] <= COMMON_RUN
    holds = sparse.csr_array((np.ones(rare.sum()), (row[rare], column[rare])), (len(names), len(counts) + 1))
    shared = (holds @ holds.T).tocoo()
    alike = shared.data >= np.maximum(SHARED_RUNS * np.minimum(sizes[shared.row], sizes[shared.col]), FEWEST_SHARED)
    _, first, same_title = np.unique([title(name) for name in names], return_index=True, return_inverse=True)
    ends = joined(shared.row[alike], np.arange(len(names))), joined(shared.col[alike], first[same_title])
    return _components(*ends, len(names))


def with_artists(pieces: Indices, names: list[str], genres: list[str]) -> Indices:
    """Joins the pieces of one artist, unless they are so much of a genre that it could not be split."""
    artists, sizes = list(map(artist, names)), Counter(genres)
    large = {name for (name, genre), n in Counter(zip(artists, genres, strict=True)).items() if n > sizes[genre] / 5}
    first: dict[str | int, int] = {}
    links = [
        (file, first.setdefault(key, file))
        for file, (piece, name) in enumerate(zip(pieces.tolist(), artists, strict=True))
        for key in (piece, name if name and name not in large else piece)
    ]
    return _components(*np.transpose(links), len(names))  # type: ignore[call-arg]


def _components(ones: Indices, others: Indices, files: int) -> Indices:
    return connected_components(sparse.coo_array((np.ones(len(ones)), (ones, others)), (files, files)), directed=False)[
        1
    ]


def split_by_piece(pieces: Indices, names: list[str], genres: list[str], test_share: float = HELD_OUT) -> list[str]:
    """About a tenth of the pieces each for test and validation, and at least one of each genre.

    A hash of its title places a piece, so adding songs to a collection leaves the others where they were.
    """
    draws: dict[int, float] = {}
    for piece, name in zip(pieces.tolist(), names, strict=True):
        draws.setdefault(
            piece, int.from_bytes(hashlib.sha256(title(name).encode(errors="replace")).digest()[:4]) / 2**32
        )
    splits: dict[int, str] = {}
    for genre in sorted(set(genres)):
        own = sorted(set(pieces[np.array(genres) == genre].tolist()) - splits.keys(), key=draws.__getitem__)
        test, held_out = (sum(draws[piece] < share for piece in own) for share in (test_share, test_share + HELD_OUT))
        if len(own) < SMALL_GENRE or not 0 < test < held_out:
            test = max(round(HELD_OUT * len(own)), 1)
            held_out = 2 * test
        for rank, piece in enumerate(own):
            splits[piece] = "test" if rank < test else "validation" if rank < held_out else "train"
    return [splits[piece] for piece in pieces.tolist()]
