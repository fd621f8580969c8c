"""Reads the phrases of Brunner et al. (2018), as a tree of .npy files or as one .npz."""

import re
import zipfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from tuneit.errors import TuneitError
from tuneit.music.arrays import PianoRoll
from tuneit.music.piano_roll import PHRASE_STEPS, PITCHES

PHRASE_FILE = re.compile(r"([a-z]+)_piano_(train|test)_(\d+)\.npy")
VALIDATION_SHARE = 0.1


def holds_phrases(source: Path) -> bool:
    return source.suffix == ".npz" or any(PHRASE_FILE.fullmatch(path.name) for path in source.rglob("*.npy"))


def read_phrases(source: Path) -> dict[tuple[str, str], PianoRoll]:
    """(genre, split) to (phrases, 64, 84)."""
    try:
        published = _read_archive(source) if source.suffix == ".npz" else _read_tree(source)
        published = {key: rolls.reshape(len(rolls), PHRASE_STEPS, PITCHES) > 0 for key, rolls in published.items()}
    except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise TuneitError(f"{source}: not a set of 64 by 84 phrases: {error}") from error
    for (genre, split), rolls in list(published.items()):
        if split == "train":
            # Phrases are in song order with no song ids, so only a contiguous block keeps songs apart.
            cut = len(rolls) - max(round(VALIDATION_SHARE * len(rolls)), 1)
            published[genre, "train"], published[genre, "validation"] = rolls[:cut], rolls[cut:]
    return published


def _read_archive(path: Path) -> dict[tuple[str, str], PianoRoll]:
    with np.load(path) as archive:
        matches = [match for key in archive if (match := re.fullmatch(r"(.+)_(train|test)", key))]
        return {(match[1], match[2]): archive[match[0]] for match in matches}


def _read_tree(folder: Path) -> dict[tuple[str, str], PianoRoll]:
    # The published tree repeats each genre under every pair of genres; a file's name says which phrase it is.
    found: dict[tuple[str, str], dict[int, Path]] = defaultdict(dict)
    for path in sorted(folder.rglob("*.npy")):
        if match := PHRASE_FILE.fullmatch(path.name):
            found[match[1], match[2]].setdefault(int(match[3]), path)
    return {key: np.stack([np.load(paths[number]) > 0 for number in sorted(paths)]) for key, paths in found.items()}
