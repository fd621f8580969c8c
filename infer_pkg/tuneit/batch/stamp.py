"""A mark in each output that tells it from a user's own file, and says which settings made it."""

import zlib
from dataclasses import replace
from pathlib import Path

import mido

from tuneit.arranger.arranger import Settings
from tuneit.music.song import Song
from tuneit.runtime.model import Model

SIGNATURE = b"\x7dtuneit"  # 0x7D is the manufacturer id for non-commercial use, so players ignore the event
WITHIN = 64  # bytes from the start of the file


def make_stamp(model: Model, target: str, settings: Settings) -> bytes:
    generator = model.manifest.checksums[model.manifest.generators[target].file]
    choices = generator, float(settings.strength), settings.seed, settings.melody_track, sorted(map(str, settings.keep))
    return SIGNATURE + b"%08x" % zlib.crc32(ascii(choices).encode())


def stamped(song: Song, stamp: bytes) -> Song:
    return replace(song, events=[(0.0, mido.MetaMessage("sequencer_specific", data=tuple(stamp))), *song.events])


def is_stamped(path: Path, stamp: bytes = SIGNATURE) -> bool:
    try:
        with path.open("rb") as file:
            return stamp in file.read(WITHIN)
    except OSError:
        return False
