"""What is in a model folder or a song, for `tuneit info`."""

from typing import Any

import numpy as np

import tuneit
from tuneit.analysis.analyse import analyse
from tuneit.analysis.bars import Bars
from tuneit.music.array_tools import distinct
from tuneit.music.arrays import Notes
from tuneit.music.general_midi import CHANNELS
from tuneit.music.grid import metres
from tuneit.music.parts import part_names
from tuneit.music.song import Song
from tuneit.runtime.model import Model, cuda_fault


def model_overview(model: Model) -> dict[str, Any]:
    manifest, missing = model.manifest, cuda_fault()
    return {
        "version": tuneit.__version__,
        "model": str(model.folder),
        "genres": manifest.genres,
        "generators": [
            f"{' or '.join(genre for genre in network.genres if genre != target) or 'any'} to {target}"
            for target, network in manifest.generators.items()
        ],
        "classifiers": list(manifest.classifiers),
        "devices": ["cpu"] if missing else ["cpu", "cuda"],
        "no_cuda_because": missing,
    }


def song_overview(song: Song, model: Model) -> dict[str, Any]:
    analysis = analyse(song, model) if len(song.pitched) else None
    melody = analysis.song.pitched[analysis.is_melody] if analysis else song.pitched
    signatures, tracks = (analysis and analysis.bars.signatures) or metres(song), []
    for number in distinct(song.notes["track"]).tolist():
        notes = song.notes[song.notes["track"] == number]
        tracks.append(
            {
                "track": number,
                "name": song.track_name(number),
                "channels": distinct(notes["channel"] % CHANNELS + 1).tolist(),
                "programs": distinct(notes["program"][~notes["drum"]] + 1).tolist()
                + ["drums"] * bool(notes["drum"].any()),
                "notes": len(notes),
                "melody_notes": int(np.sum(melody["track"] == number)),
            }
        )
    return {
        "file": song.name,
        "seconds": round(float(song.seconds(song.length)), 1),
        "metre": [f"{top}/{bottom}" for top, bottom in dict.fromkeys(signatures.values())],
        "key": analysis and str(analysis.key),
        "beats_a_minute": analysis and round(analysis.chart.tempo),
        "beat": analysis and _origin(analysis.bars),
        "melody_track": int(np.bincount(melody["track"]).argmax()) if len(melody) else None,
        "repairs": list(song.repairs),
        "tracks": tracks,
        "parts": [
            _part(song.notes[song.notes["part"] == number], name, melody) for number, name in part_names(song).items()
        ],
    }


def _origin(bars: Bars) -> str:
    if bars.grid.free_time:
        return "free time, found from the notes"
    return "found from the notes, against the file's bars" if bars.signatures else "as written"


def _part(notes: Notes, name: str, melody: Notes) -> dict[str, Any]:
    first = notes[0]
    kind = next((kind for kind in ("drum", "unpitched", "muted") if notes[kind].mean() > 0.9), "pitched")
    return {
        "name": name,
        "track": int(first["track"]),
        "channels": distinct(notes["channel"] % CHANNELS + 1).tolist(),
        "program": int(first["program"]) + 1,
        "kind": kind.replace("drum", "drums"),
        "notes": len(notes),
        "melody_notes": int(np.sum(melody["part"] == first["part"])),
    }
