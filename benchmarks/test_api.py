"""The Python API, on a usual song and on one ten times as long."""

from dataclasses import replace

import numpy as np
import pytest

import tuneit
from tuneit.batch.sources import read_midi
from tuneit.midi.write import midi_bytes


@pytest.fixture(params=[1, 10], ids=["3 minutes", "30 minutes"])
def song(request, three_minute_song, tmp_path):
    one = read_midi(three_minute_song)
    length = 12 * np.ceil(one.length / 12)
    notes = np.tile(one.notes, request.param)
    for edge in ("start", "end", "held"):
        notes[edge] += np.repeat(np.arange(request.param) * length, len(one.notes))
    (tmp_path / "song.mid").write_bytes(midi_bytes(replace(one, notes=notes, length=length * request.param)))
    return tmp_path / "song.mid"


@pytest.mark.parametrize("call", ["score", "chart", "transfer", "transfer like", "compare", "audition"])
def test_call(benchmark, request, song, call):
    benchmark.group = f"tuneit.{call}()".replace(" like()", "(like=)")
    benchmark.extra_info["way"] = request.node.callspec.id.split("-")[0]
    model = tuneit.load_model()
    calls = {
        "score": lambda: tuneit.score(song, model=model),
        "chart": lambda: tuneit.chart(song, model=model),
        "transfer like": lambda: tuneit.transfer(song, like=song, model=model, force=True),
        "audition": lambda: tuneit.audition(song, model=model, force=True),
        "transfer": lambda: tuneit.transfer(song, "jazz", model=model, force=True),
        "compare": lambda: tuneit.compare(song, song, model=model, force=True),
    }
    benchmark.pedantic(calls[call], rounds=3, warmup_rounds=1)
