"""Encodes one song or phrase for the data set."""

from dataclasses import replace
from pathlib import Path

from tuneit.analysis.analyse import analyse
from tuneit.analysis.bars import heard_sixteenths
from tuneit.analysis.beats import is_free_time
from tuneit.batch.sources import read_bytes
from tuneit.errors import MidiError
from tuneit.midi.read import parse_midi
from tuneit.midi.write import midi_bytes
from tuneit.music.arrays import Ints, PianoRoll
from tuneit.music.general_midi import CHANNELS
from tuneit.music.piano_roll import PHRASE_BEATS, runs_as_notes
from tuneit.music.song import require_notes
from tuneit.music.text import folded
from tuneit.runtime.model import shipped_model
from tuneit.styles.transcription import transcribe
from tuneit_train.data.dataset import pack_record, phrase_song
from tuneit_train.data.pieces import tunes


def is_under(folder: str, path: Path, source: Path) -> bool:
    """Whether the song lies under a folder of that name, or path, in `source`."""
    place = Path(source.resolve().name, path.parent.relative_to(source))
    return folded(f"/{Path(folder).as_posix()}/") in folded(f"/{place.as_posix()}/")


def song_record(path: Path, source: Path, drop_channels: list[tuple[str, int]]) -> tuple[bytes, Ints] | str:
    """The record and the tune's fingerprint, or the reason to leave the file out."""
    try:
        midi = read_bytes(path)
        song = parse_midi(midi, str(path))
        for channel in [channel for folder, channel in drop_channels if is_under(folder, path, source)]:
            song = replace(song, notes=song.notes[song.notes["channel"] % CHANNELS != channel])
            midi = midi_bytes(song)
        require_notes(song)
    except MidiError as error:
        return str(error).removeprefix(f"{path}: ")
    if is_free_time(song):
        return "played in free time"
    if song.pitched["end"].max() < PHRASE_BEATS:
        return "shorter than four bars"
    band = transcribe(analyse(song, shipped_model()))
    return pack_record(heard_sixteenths(song, shipped_model()), band, midi), tunes(song.pitched)


def phrase_record(roll: PianoRoll) -> bytes:
    heard = runs_as_notes(roll)
    band = transcribe(analyse(phrase_song(heard, "phrase"), shipped_model())) if len(heard) else None
    return pack_record(heard, band)
