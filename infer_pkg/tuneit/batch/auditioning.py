"""Writes the audition page of a song."""

import shlex
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from tuneit.analysis.analyse import analyse
from tuneit.arranger.settings import Settings, choices
from tuneit.batch.files import PathLike, as_path, check_output, output_path, write_atomically
from tuneit.batch.sources import Source, load_chart, path_of, read_midi
from tuneit.batch.workers import START_METHOD, parallel_map
from tuneit.errors import UsageError
from tuneit.music.grid import bar_range
from tuneit.report.audition import Take, audition_page, chorus, take_data
from tuneit.runtime.model import SHIPPED, ModelLike, as_model


def audition(
    source: Source,
    to: str | Iterable[str] | None = None,
    output: PathLike | None = None,
    *,
    bars: str | tuple[int, int] | None = None,
    melody_track: Iterable[str | int] | str | int | None = None,
    chart: PathLike | None = None,
    model: ModelLike = None,
    force: bool = False,
) -> Path:
    """One passage in every genre or, for the genres in `to`, in every style. Returns the page."""
    model, path = as_model(model), path_of(source)
    genres = list(dict.fromkeys(map(model.target, map(str, choices("to", to)))))
    if not (output or path):
        raise UsageError("a page of a song from memory needs an output")
    name = f"{path.stem if path else 'song'}.audition.html"
    page = output_path(output, name) if output else Path(path or "").with_name(name)
    check_output(page, [Path(own) for own in (path, chart) if own], force)
    song, wishes = read_midi(source), choices("melody_track", melody_track)
    analysis = analyse(song, model, wishes, load_chart(chart and as_path(chart)))
    passage = chorus(analysis) if bars is None else bar_range(bars, analysis.grid, song.name)

    options = [word for wish in wishes for word in ("--melody-track", str(wish))]
    options += ["--chart", str(chart)] * bool(chart)
    options += ["--model", str(model.folder)] * (model.folder != SHIPPED)
    song_name = "song.mid" if path is None else f"./{path}" if str(path).startswith("-") else str(path)
    takes = [
        Take(
            f"{genre} {style}" if style else genre,
            genre,
            Settings(style=style or None),
            shlex.join(["tuneit", "transfer", song_name, "--to", genre, *["--style", style] * bool(style), *options]),
        )
        for genre in genres or map(model.target, model.manifest.generators or [""])
        for style in [own.name for own in model.styles(genre) if genres] or [""]
    ]
    work = partial(take_data, analysis=analysis, model=model.for_batch(repays_gpu=False), bars=passage)
    jobs = None if model.device != "cuda" and START_METHOD == "fork" else 1
    write_atomically(page, audition_page(analysis, passage, parallel_map(work, takes, jobs, chunk=4)))
    return page
