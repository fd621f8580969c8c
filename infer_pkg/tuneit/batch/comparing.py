"""Writes the page that compares two songs."""

from collections.abc import Iterable
from pathlib import Path

from tuneit.arranger.settings import choices
from tuneit.batch.files import PathLike, check_output, output_path, write_atomically
from tuneit.batch.sources import Source, name_of, path_of, read_bytes, read_midi
from tuneit.batch.stamp import make_stamp, stamped_target
from tuneit.errors import UsageError
from tuneit.midi.read import parse_midi
from tuneit.music.song import Song
from tuneit.runtime.model import Model, ModelLike, as_model

PAGE = ".html"


def compare(
    first: Source,
    second: Source,
    output: PathLike | None = None,
    *,
    melody_track: Iterable[str | int] | str | int | None = None,
    model: ModelLike = None,
    force: bool = False,
) -> Path:
    """Write the page, by default beside `second`, and return its path."""
    from tuneit.report.comparison import comparison_page  # here, because most transfers need no page

    original, content, model = read_midi(first), read_bytes(second), as_model(model)
    songs = [original, parse_midi(content, name_of(second))]
    if not (output or path_of(second)):
        raise UsageError("a page of a song from memory needs an output")
    beside = Path(songs[1].name).with_suffix(PAGE)
    page = output_path(output, beside.name) if output else beside
    check_output(page, filter(None, map(path_of, (first, second))), force)
    html = comparison_page(songs, model, stamped_target(content), choices("melody_track", melody_track))
    write_atomically(page, html + b"<!-- %s -->\n" % page_stamp(songs, model))
    return page


def page_stamp(songs: list[Song], model: Model) -> bytes:
    return make_stamp(songs, model.identity)
