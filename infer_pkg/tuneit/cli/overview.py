"""What is in a model folder or a song, for `tuneit info`."""

from typing import Any

import numpy as np

import tuneit
from tuneit.analysis.chart import analyse
from tuneit.analysis.roles import MELODY
from tuneit.music.grid import metres
from tuneit.music.song import Song
from tuneit.runtime.model import Model, cuda_fault


def model_overview(model: Model) -> dict[str, Any]:
    manifest, missing = model.manifest, cuda_fault()
    return {
        "version": tuneit.__version__,
        "model": str(model.folder),
        "genres": manifest.genres,
        "generators": [f"{' or '.join(network.genres)} to {target}" for target, network in manifest.generators.items()],
        "classifiers": list(manifest.classifiers),
        "devices": ["cpu"] if missing else ["cpu", "cuda"],
        "no_cuda_because": missing,
    }


def song_overview(song: Song) -> dict[str, Any]:
    analysis = analyse(song) if len(song.pitched) else None
    melody = song.pitched[analysis.chart.notes["role"] == MELODY] if analysis else song.pitched
    tracks = []
    for number in np.unique(song.notes["track"]).tolist():
        notes = song.notes[song.notes["track"] == number]
        tracks.append(
            {
                "track": number,
                "name": song.track_name(number),
                "channels": np.unique(notes["channel"] + 1).tolist(),
                "programs": np.unique(notes["program"][~notes["drum"]] + 1).tolist()
                + ["drums"] * bool(notes["drum"].any()),
                "notes": len(notes),
                "melody_notes": int(np.sum(melody["track"] == number)),
            }
        )
    return {
        "file": song.name,
        "seconds": round(float(song.seconds(song.length)), 1),
        "metre": [f"{top}/{bottom}" for top, bottom in dict.fromkeys(metres(song).values())],
        "beats_a_minute": analysis and round(analysis.chart.tempo),
        "beat": analysis and ("free time, found from the notes" if analysis.grid.free_time else "as written"),
        "melody_track": int(np.bincount(melody["track"]).argmax()) if len(melody) else None,
        "repairs": list(song.repairs),
        "tracks": tracks,
    }
