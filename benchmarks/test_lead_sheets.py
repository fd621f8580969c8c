"""A 32-bar lead sheet to a full band, as whole processes, beside MMA (Debian's `mma`)."""

import shutil

import mido
import numpy as np
import pytest

from tuneit.music.chord_symbols import read_symbol

TURNS = [
    ["Dm7", "G7", "Cmaj7", "A7"],
    ["Cmaj7", "Am7", "Dm7", "G7"],
    ["Fmaj7", "Bb7", "Em7", "A7"],
    ["Bm7", "E7", "Am7", "D7"],
]
# MMA takes one file a process, so these share the cores as ours do.
MMA = """
import os, subprocess, sys
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(os.cpu_count()) as pool:
    list(pool.map(lambda path: subprocess.run(["mma", path], check=True), sys.argv[1:]))
"""


def write_lead_sheet(path, rng):
    """Both forms have the same chords. Only ours also has a tune to carry."""
    chords = [chord for turn in rng.integers(len(TURNS), size=8) for chord in TURNS[turn]]
    bars = [f"{number} {chord.replace('maj', 'M')}" for number, chord in enumerate(chords, 1)]
    path.with_suffix(".mma").write_text("\n".join(["Tempo 140", "Groove JazzCombo", *bars, ""]))
    track = mido.MidiTrack(
        [mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(140)), mido.MetaMessage("time_signature")]
    )
    for chord in chords:
        track.append(mido.MetaMessage("marker", text=chord))
        for pitch in 72 + rng.choice(read_symbol(chord).pitch_classes, 4):
            track += [mido.Message("note_on", note=int(pitch)), mido.Message("note_off", note=int(pitch), time=480)]
    mido.MidiFile(tracks=[track]).save(path.with_suffix(".kar"))


@pytest.mark.parametrize("way", ["mma", "tuneit"])
@pytest.mark.parametrize("count", [1, 100])
def test_lead_sheets(process, benchmark, tmp_path, count, way):
    benchmark.group, rounds = "a lead sheet" if count == 1 else f"{count} lead sheets", 7 if count == 1 else 1
    if not (mma := shutil.which("mma")):
        pytest.skip("MMA is not installed")
    for number in range(count):
        write_lead_sheet(tmp_path / str(number), np.random.default_rng(number))
    if way == "tuneit":
        process(
            "-m",
            "tuneit",
            "transfer",
            *tmp_path.glob("*.kar"),
            "--to",
            "jazz",
            "-o",
            tmp_path,
            "--force",
            rounds=rounds,
        )
    elif count == 1:
        process(tmp_path / "0.mma", rounds=rounds, program=mma)
    else:
        process("-c", MMA, *tmp_path.glob("*.mma"))
