"""MIDI to WAV, through the FluidSynth program."""

import os
import shutil
import struct
import subprocess
import tempfile
import wave
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from tuneit.batch.files import PathLike
from tuneit.batch.workers import usable_cores
from tuneit.errors import TuneitError
from tuneit.midi.remapping import on_general_midi
from tuneit.midi.write import midi_bytes
from tuneit.music.song import Song

SAMPLE_RATE = 44_100
RING_OUT_SECONDS = 2
LONGEST_SECONDS = 3 * 3600  # well inside what a WAV header can count
PEAK = 0.89  # one decibel under full scale
BLOCK_FRAMES, PERIOD_FRAMES, MOST_THREADS = 1 << 18, 4096, 4
SOUNDFONT_FOLDERS = (
    "/usr/share/sounds/sf2",
    "/usr/share/sounds/sf3",
    "/usr/share/soundfonts",
    "/usr/local/share/soundfonts",
    "/opt/homebrew/share/soundfonts",
    "~/Library/Audio/Sounds/Banks",
    os.environ.get("PROGRAMDATA", "C:/ProgramData") + "/soundfonts",
    "C:/soundfonts",
)


def find_synthesiser(soundfont: PathLike | None = None) -> tuple[str, Path]:
    """The FluidSynth program and a SoundFont: the one given, the one in $SOUNDFONT, or the system's."""
    program = shutil.which("fluidsynth")
    if not program:
        raise TuneitError(
            "audio needs FluidSynth: apt install fluidsynth, brew install fluid-synth or choco install fluidsynth"
        )
    installed = (path for folder in SOUNDFONT_FOLDERS for path in sorted(Path(folder).expanduser().glob("*.sf[23]")))
    chosen = (
        soundfont or os.environ.get("SOUNDFONT") or min(installed, key=lambda p: "default" not in p.name, default=None)
    )
    if not chosen:
        raise TuneitError("audio needs a General MIDI SoundFont: apt install timgm6mb-soundfont, or give --soundfont")
    try:
        with Path(chosen).open("rb") as file:
            is_soundfont = file.read(12)[8:] == b"sfbk"
    except OSError as error:
        raise TuneitError(f"{chosen}: {error.strerror}") from error
    if not is_soundfont:
        raise TuneitError(f"{chosen}: not a SoundFont")
    return program, Path(chosen)


def render(song: Song, program: str, font: Path, file: BinaryIO, comment: bytes) -> None:
    """Write a 16-bit stereo WAV, as loud as it can be without clipping. `comment` has an even length."""
    end = float(song.notes["held"].max(initial=0))
    seconds = float(song.seconds(end)) + RING_OUT_SECONDS
    if seconds > LONGEST_SECONDS:
        raise TuneitError(f"{song.name}: longer than the limit of {LONGEST_SECONDS // 3600} hours for audio")
    end = float(song.quarters(seconds))
    events, controls = [event for event in song.events if event[0] <= end], song.controls[song.controls["time"] <= end]
    heard = on_general_midi(replace(song, events=events, controls=controls, length=end))
    with synthesised(heard, program, font, SAMPLE_RATE) as raw:
        _write_wav(raw, round(seconds * SAMPLE_RATE), file, font)
    _add_comment(file, comment)


@contextmanager
def synthesised(song: Song, program: str, font: Path, rate: int) -> Iterator[Path]:
    """A temporary file of stereo samples, in little-endian float32."""
    with tempfile.TemporaryDirectory() as scratch:
        midi, raw = Path(scratch, "song.mid"), Path(scratch, "song.raw")
        midi.write_bytes(midi_bytes(song))
        options = ["-niq", "-r", str(rate), "-T", "raw", "-O", "float", "-E", "little", "-F", str(raw)]
        # Threads repay only long periods, which leave the notes' timing as it is.
        options += ["-z", str(PERIOD_FRAMES), "-o", f"synth.cpu-cores={min(usable_cores(), MOST_THREADS)}"]
        # With no default, FluidSynth cannot quietly stand in for a SoundFont that fails to load.
        command = [program, *options, "-o", "synth.default-soundfont=", str(font.absolute()), str(midi)]
        finished = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
        if finished.returncode or not raw.exists() or not raw.stat().st_size:
            raise TuneitError(f"{song.name}: FluidSynth failed: {finished.stderr.strip().rpartition(chr(10))[2]}")
        yield raw


def _write_wav(raw: Path, frames: int, output: BinaryIO, font: Path) -> None:
    spans = [(first, min(BLOCK_FRAMES, frames - first)) for first in range(0, frames, BLOCK_FRAMES)]

    def block(first: int, count: int) -> np.ndarray:
        return np.fromfile(raw, "<f4", 2 * count, offset=8 * first)

    peak = max(np.abs(block(*span)).max(initial=0) for span in spans)
    if peak < 1e-5:
        raise TuneitError(f"{font}: makes no sound for this song; use a General MIDI SoundFont")
    with wave.open(output, "wb") as file:
        file.setparams((2, 2, SAMPLE_RATE, 0, "NONE", ""))
        for span in spans:
            file.writeframes((block(*span) * (PEAK * 32767 / peak)).astype("<i2").tobytes())


def _add_comment(file: BinaryIO, comment: bytes) -> None:
    text = comment + b"\0\0"
    file.write(struct.pack("<4sI4s4sI", b"LIST", len(text) + 12, b"INFO", b"ICMT", len(text)) + text)
    size = file.tell() - 8
    file.seek(4)
    file.write(struct.pack("<I", size))
