"""A mark in each output that tells it from a user's own file, and says what it was made from."""

import hashlib
import re
from dataclasses import replace
from pathlib import Path

import mido

from tuneit.arranger.settings import Settings
from tuneit.errors import TuneitError
from tuneit.music.song import Song
from tuneit.runtime.model import Model

SIGNATURE = b"\x7dtuneit"  # 0x7D is the manufacturer id for non-commercial use, so players ignore the event
DIGITS = 17  # which makes a stamp's length even, as a WAV needs
WITHIN = 320  # bytes from the start of a MIDI file, or from the end of a page or a WAV


def make_stamp(songs: list[Song], *choices: object) -> bytes:
    """A song counts by its content, so its name, its date and the program that saved it do not."""
    digest = hashlib.sha256(ascii(choices).encode())
    for song in songs:
        events = [(time, message.bytes()) for time, message in song.events]
        digest.update(ascii((events, song.track_names, song.ticks_per_beat, song.length)).encode())
        digest.update(song.notes.tobytes() + song.controls.tobytes())
    return SIGNATURE + digest.hexdigest()[:DIGITS].encode()


def transfer_stamp(song: Song, model: Model, target: str, settings: Settings) -> bytes:
    return make_stamp([song], model.identity, target, settings) + target.encode() + b"\0"


def stamped_target(midi: bytes) -> str | None:
    """The genre that a transfer was to, if it made this file."""
    match = re.search(re.escape(SIGNATURE) + rb"[0-9a-f]{%d}([^\0]+)\0" % DIGITS, midi[:WITHIN])
    return match[1].decode(errors="replace") if match else None


def stamped(song: Song, stamp: bytes) -> Song:
    return replace(song, events=[(0.0, mido.MetaMessage("sequencer_specific", data=tuple(stamp))), *song.events])


def is_stamped(path: Path, stamp: bytes = SIGNATURE) -> bool:
    try:
        # Opening a pipe would wait for its writer.
        if not path.is_file():
            return False
        with path.open("rb") as file:
            head = file.read(WITHIN)
            file.seek(max(path.stat().st_size - WITHIN, 0))
            return stamp in head or stamp in file.read()
    except OSError:
        return False


def check_not_stale(path: Path, force: bool) -> None:
    """For an output that is not the one wanted: say why, if it is one of ours."""
    if is_stamped(path) and not force:
        raise TuneitError(f"{path}: already exists, made from another song or other settings (--force replaces it)")
