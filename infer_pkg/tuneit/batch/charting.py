"""The charts of many songs."""

from collections.abc import Iterator
from functools import partial

from tuneit.analysis.chart import Chart
from tuneit.api import chart
from tuneit.batch.sources import Source, name_of, path_of
from tuneit.batch.workers import parallel_map
from tuneit.errors import MidiError
from tuneit.runtime.model import Model


def chart_many(
    sources: list[Source], model: Model, melody_track: list[str] | None, jobs: int | None
) -> Iterator[tuple[str, Chart | MidiError]]:
    """Each song's name, and its chart or the reason that it has none."""
    work = partial(_attempt, model=model.for_batch(repays_gpu=False), melody_track=melody_track)
    # A stream cannot be sent to another process.
    return parallel_map(work, sources, jobs if all(map(path_of, sources)) else 1)


def _attempt(source: Source, model: Model, melody_track: list[str] | None) -> tuple[str, Chart | MidiError]:
    try:
        return name_of(source), chart(source, model=model, melody_track=melody_track)
    except MidiError as error:
        return name_of(source), error
