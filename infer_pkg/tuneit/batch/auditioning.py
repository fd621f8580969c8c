"""Writes the audition page of a song."""

import re
import shlex
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from tuneit.analysis.analyse import Analysis, analyse
from tuneit.arranger.settings import Settings, choices
from tuneit.batch.files import PathLike, as_path, check_output, output_path, write_atomically
from tuneit.batch.sources import Source, load_chart, path_of, read_midi
from tuneit.batch.workers import START_METHOD, parallel_map
from tuneit.errors import UsageError
from tuneit.report.audition import Take, audition_page, chorus, take_data
from tuneit.runtime.classifier import likeliest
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
    """One passage in every genre or, for the genres in `to`, in every style that suits the song. Returns the page."""
    model, path = as_model(model), path_of(source)
    genres = list(dict.fromkeys(map(model.target, map(str, choices("to", to)))))
    if not (output or path):
        raise UsageError("a page of a song from memory needs an output")
    name = f"{path.stem if path else 'song'}.audition.html"
    page = output_path(output, name) if output else Path(path or "").with_name(name)
    check_output(page, [Path(own) for own in (path, chart) if own], force)
    song, wishes = read_midi(source), choices("melody_track", melody_track)
    analysis, before = analyse(song, model, wishes, load_chart(chart and as_path(chart))), model.genre_of(song)
    passage, detected = _passage(bars, analysis), likeliest(before) if before else None

    options = [word for wish in wishes for word in ("--melody-track", str(wish))] + ["--chart", str(chart)] * bool(
        chart
    )
    options += ["--model", str(model.folder)] * (model.folder != SHIPPED)
    song_name = "song.mid" if path is None else f"./{path}" if str(path).startswith("-") else str(path)
    takes = [
        Take(
            f"{genre} {seed + 1}" if genres else genre,
            genre,
            Settings(detected, seed=seed),
            shlex.join(["tuneit", "transfer", song_name, "--to", genre, *["--seed", str(seed)] * bool(seed), *options]),
        )
        for genre in genres or map(model.target, model.manifest.generators or [""])
        for seed in range(model.generator(genre).takes(analysis.chart, detected) if genres else 1)
    ]
    work = partial(take_data, analysis=analysis, model=model.for_batch(repays_gpu=False), bars=passage)
    write_atomically(
        page,
        audition_page(
            analysis,
            passage,
            parallel_map(work, takes, 1 if model.device == "cuda" or START_METHOD != "fork" else None, chunk=4),
        ),
    )
    return page


def _passage(wish: str | tuple[int, int] | None, analysis: Analysis) -> tuple[int, int]:
    if wish is None:
        return chorus(analysis)
    numbers, last = [int(number) for number in re.findall(r"\d+", str(wish))], len(analysis.grid.numbered_bars) - 1
    if len(numbers) != 2 or not 1 <= numbers[0] <= min(numbers[1], last):
        raise UsageError(f"{analysis.song.name}: bars must be a range within 1-{last}, not {wish!r}")
    return numbers[0], min(numbers[1], last)
