"""The prepared data set: one zip file with an index and one compressed record a song."""

import hashlib
import io
import json
import zipfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from tuneit.analysis.analyse import analyse
from tuneit.analysis.lead_sheet import LeadSheet
from tuneit.errors import TuneitError, UsageError
from tuneit.midi.read import parse_midi
from tuneit.music.arrays import Phrases, StepNotes
from tuneit.music.piano_roll import PHRASE_BEATS, STEPS_PER_BEAT, is_played, phrases, piano_roll
from tuneit.music.song import Song, in_order, make_notes
from tuneit.runtime.genres import match_genre
from tuneit.runtime.model import shipped_model
from tuneit.styles.style import Part
from tuneit.styles.transcription import Transcription, transcribe

FORMAT_VERSION = 2  # version 1 has no transcriptions, and no groups
ARCHIVE, INDEX = "songs.zip", "index.json"
SHEET_ARRAYS = ("beats", "scales", "chords", "tune")
SPLITS = ("train", "validation", "test")


@dataclass(frozen=True)
class Entry:
    record: str
    name: str
    genre: str
    split: str
    group: int = -1  # shared by the songs of one artist, and the files of one piece


def pack_record(heard: StepNotes, band: Transcription | None, midi: bytes = b"") -> bytes:
    """`heard` is the notes on sixteenths. A silent phrase has no band, and no phrase has a MIDI file."""
    buffer, arrays = io.BytesIO(), {"heard": heard, "midi": np.frombuffer(midi, np.uint8)}
    if band:
        parts = np.array([(number, *part) for number, part in band.parts.items()], int).reshape(-1, 3)
        arrays |= {name: getattr(band.sheet, name) for name in SHEET_ARRAYS}
        arrays |= {"band": band.notes, "parts": parts, "lead": np.array([] if band.lead is None else [band.lead], int)}
    np.savez_compressed(buffer, **arrays)  # type: ignore[arg-type]
    return buffer.getvalue()


def phrase_song(heard: StepNotes, name: str) -> Song:
    start, end = heard["step"] / STEPS_PER_BEAT, (heard["step"] + heard["length"]) / STEPS_PER_BEAT
    return Song(in_order(make_notes(start, end, heard["pitch"])), length=PHRASE_BEATS, name=name)


class Dataset:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self._archive = zipfile.ZipFile(folder / ARCHIVE)
            index = json.loads(self._archive.read(INDEX))
        except (OSError, KeyError, ValueError, zipfile.BadZipFile) as error:
            raise TuneitError(f"{folder}: not a prepared data set (make one with tuneit-train prepare)") from error
        if index["format_version"] > FORMAT_VERSION:
            raise TuneitError(f"{folder}: data format {index['format_version']} needs a newer tuneit")
        self.has_songs: bool = index["kind"] == "songs"
        self._entries = [Entry(**entry) for entry in index["entries"]]

    @cached_property
    def genres(self) -> list[str]:
        return sorted({entry.genre for entry in self._entries})

    def digest(self, genres: Collection[str]) -> str:
        """Differs between data sets whose music or splits differ in these genres."""
        own = (entry for entry in self._entries if entry.genre in genres)
        content = [(entry.genre, entry.split, self._archive.getinfo(entry.record).CRC) for entry in own]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]

    def choose_genres(self, names: list[str], fewest: int = 2) -> list[str]:
        genres = sorted({match_genre(name, self.genres) for name in names or self.genres})
        if len(genres) < fewest:
            raise UsageError("training needs at least two different genres")
        return genres

    def genres_among(self, known: Collection[str]) -> list[str]:
        genres = [genre for genre in self.genres if genre in known]
        if len(genres) < 2:
            raise UsageError(f"{self.folder}: has fewer than two of the model's genres ({', '.join(known) or 'none'})")
        return genres

    def entries(self, genre: str, split: str, limit: int | None = None) -> list[Entry]:
        """In a fixed random order, so that the first few are a fair sample."""
        chosen = [entry for entry in self._entries if (entry.genre, entry.split) == (genre, split)]
        if not chosen:
            raise TuneitError(f"{self.folder}: no {genre} music in the {split} split")
        return [chosen[i] for i in np.random.default_rng(0).permutation(len(chosen))[:limit]]

    def phrases(self, entry: Entry) -> Phrases:
        """(phrases, 2, 64, 84). Published phrases all count, as in the paper; a song's near-empty ones do not."""
        cut = phrases(piano_roll(self._record(entry)["heard"]))
        return cut[is_played(cut)] if self.has_songs else cut

    def band(self, entry: Entry) -> Transcription | None:
        record = self._record(entry)
        if "band" not in record:
            return transcribe(analyse(self.song(entry), shipped_model())) if len(record["heard"]) else None
        sheet = LeadSheet(record["beats"], record["scales"], record["chords"], record["tune"])
        parts = {number: Part(program, bool(pedal)) for number, program, pedal in record["parts"].tolist()}
        return Transcription(sheet, parts, record["band"], next(iter(record["lead"].tolist()), None))

    def bands(self, genre: str, split: str, limit: int | None = None) -> Iterator[tuple[Entry, Transcription]]:
        return ((entry, band) for entry in self.entries(genre, split, limit) if (band := self.band(entry)))

    def song(self, entry: Entry) -> Song:
        record = self._record(entry)
        if self.has_songs:
            return parse_midi(record["midi"].tobytes(), entry.name)
        return phrase_song(record["heard"], entry.name)

    def songs(self, genre: str, split: str, limit: int | None = None) -> Iterator[Song]:
        return (song for entry in self.entries(genre, split, limit) if len((song := self.song(entry)).pitched))

    def _record(self, entry: Entry) -> np.lib.npyio.NpzFile:
        return np.load(io.BytesIO(self._archive.read(entry.record)))
