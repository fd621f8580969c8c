"""The Python API, on a usual song and on one ten times as long."""

import pytest

import tuneit


@pytest.mark.parametrize(
    "call", ["score", "chart", "transfer", "transfer like", "transfer chart", "compare", "audition", "render_audio"]
)
def test_call(benchmark, song, call):
    benchmark.group = "tuneit." + {"transfer like": "transfer(like=)", "transfer chart": "transfer(chart=)"}.get(
        call, f"{call}()"
    )
    benchmark.extra_info["way"] = song.stem
    model, chart = tuneit.load_model(), str(tuneit.chart(song))
    calls = {
        "score": lambda: tuneit.score(song, model=model),
        "chart": lambda: tuneit.chart(song, model=model),
        "transfer like": lambda: tuneit.transfer(song, like=song, model=model, force=True),
        "audition": lambda: tuneit.audition(song, model=model, force=True),
        "transfer": lambda: tuneit.transfer(song, "jazz", model=model, force=True),
        "transfer chart": lambda: tuneit.transfer(song, "jazz", chart=chart, model=model, force=True),
        "render_audio": lambda: tuneit.render_audio(song, song.with_suffix(".wav"), force=True),
        "compare": lambda: tuneit.compare(song, song, model=model, force=True),
    }
    benchmark.pedantic(calls[call], rounds=1 if call == "render_audio" else 3, warmup_rounds=call != "render_audio")
