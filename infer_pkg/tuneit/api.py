"""The calls that take one song, in any form, and return values. None of them writes to a disk."""

import io
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import mido
import numpy as np

from tuneit.analysis.analyse import analyse
from tuneit.analysis.chart import Chart, make_chart
from tuneit.arranger.arranger import arrange, prepared
from tuneit.arranger.settings import Settings, choices, with_options
from tuneit.batch.files import PathLike, check_output, output_path, write_atomically
from tuneit.batch.sources import Source, load_chart, path_of, read_midi
from tuneit.batch.stamp import stamped, transfer_stamp
from tuneit.errors import MidiError, UsageError
from tuneit.midi.write import midi_bytes
from tuneit.music.arrays import Features
from tuneit.report.style_list import StyleInfo, describe_style
from tuneit.report.summary import Summary, summarise
from tuneit.runtime.classifier import likeliest, played_phrases
from tuneit.runtime.genres import match_genre
from tuneit.runtime.model import Model, ModelLike, as_model, shipped_model
from tuneit.styles.choose import named_style
from tuneit.styles.style import Style


@dataclass(frozen=True)
class Rewrite(Summary):
    """A rewritten song, and what the rewriting did."""

    content: bytes = field(repr=False)
    input: Path | None = None
    example: Path | None = None

    def to_bytes(self) -> bytes:
        return self.content

    def to_mido(self) -> mido.MidiFile:
        return mido.MidiFile(file=io.BytesIO(self.content))

    def save(self, path: PathLike, *, force: bool = False) -> Path:
        """Write the file whole or not at all. Replacing one needs `force`, and an input is never replaced."""
        output = output_path(path, f"{self.input.stem}.mid" if self.input else None)
        check_output(output, filter(None, (self.input, self.example)), force)
        write_atomically(output, self.content)
        return output


def rewrite(
    source: Source, to: str | None = None, *, settings: Settings | None = None, model: ModelLike = None, **options: Any
) -> Rewrite:
    """The song in the genre `to`, or `like=` an example. Options such as `seed=2` override the `settings`."""
    model = as_model(model)
    target, settings = checked_wishes(to, settings, options, model)
    song = read_midi(source)
    analysis = analyse(song, model, choices("melody_track", settings.melody_track), load_chart(settings.chart))
    before = model.genre_of(song)
    genre = settings.source or (likeliest(before) if before else None)
    generator = model.generator(settings.like if isinstance(settings.like, Style) else target)
    result, styles = arrange(analysis, generator, settings)
    content = midi_bytes(stamped(result, transfer_stamp(song, model, target, settings)))
    summary = summarise(prepared(analysis, settings), result, replace(settings, source=genre), target)
    summary = replace(summary, style=", ".join(styles) or None, before=before, after=model.genre_of(result))
    return Rewrite(content, path_of(source), example_path(settings), **vars(summary))


def list_styles(genre: str | None = None, *, model: ModelLike = None) -> list[StyleInfo]:
    """The styles of one genre, or of all."""
    model = as_model(model)
    genres = [model.target(genre)] if genre else model.manifest.generators
    return [describe_style(style, own) for own in genres for style in model.styles(own)]


def chart(
    source: Source, *, model: ModelLike = None, melody_track: Iterable[str | int] | str | int | None = None
) -> Chart:
    """The song's key, bars, chords, melody and sections."""
    analysis = analyse(read_midi(source), as_model(model), choices("melody_track", melody_track))
    return make_chart(analysis, path_of(source))


def piano_rolls(source: Source) -> Features:
    """What the CNN and the MLP hear: the phrases that hold music, as float32 of shape (phrases, 2, 64, 84).

    Channel 0 is the notes that sound and channel 1 their onsets, on sixteenths, from MIDI note 24 up.
    """
    return played_phrases(read_midi(source), shipped_model())[1].astype(np.float32, "C")


def checked_wishes(
    to: str | None, settings: Settings | None, options: dict[str, Any], model: Model
) -> tuple[str, Settings]:
    """The target's name, and the settings with their chart and their example read."""
    settings = with_options(settings, options)
    if (to is None) == (settings.like is None) or (settings.style and to is None):
        raise UsageError("give either a genre (--to, with any --style) or an example (--like)")
    source = match_genre(settings.source, model.manifest.genres) if settings.source else None
    settings = replace(settings, source=source, chart=load_chart(settings.chart))
    if to is not None:
        target = model.target(to)
        return target, replace(
            settings, style=settings.style and named_style(model.styles(target), settings.style, target).name
        )
    like = settings.like
    if not isinstance(like, Style):
        from tuneit.styles.example import example_style

        assert like is not None
        try:
            style = example_style(analyse(read_midi(like), model), settings.like_bars)
        except MidiError as error:  # no song can be done without it
            raise UsageError(str(error)) from error
        like = replace(style, path=path_of(like))
    return like.name.replace(" ", "-", 1), replace(settings, like=like, like_bars=None)


def example_path(settings: Settings) -> Path | None:
    return settings.like.path if isinstance(settings.like, Style) else None
