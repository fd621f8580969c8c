"""What is in a model folder or a song, for `tuneit info`."""

from importlib.metadata import version
from typing import Any

import numpy as np

from tuneit.analysis.chart import analyse
from tuneit.analysis.roles import MELODY
from tuneit.music.grid import metres
from tuneit.music.song import Song
from tuneit.runtime.devices import missing_for_cuda
from tuneit.runtime.model import Model


def model_overview(model: Model) -> dict[str, Any]:
    manifest, missing = model.manifest, missing_for_cuda()
    if not missing and model.for_batch(repays_gpu=True).device != "cuda":
        missing = "the CUDA and cuDNN libraries did not load; install the [cuda] extra"
    return {
        "version": version("tune-it-up"),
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
