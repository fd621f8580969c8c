"""The style of a user's example."""

from dataclasses import replace
from pathlib import Path

from tuneit.analysis.analyse import Analysis
from tuneit.analysis.pulse import recounted
from tuneit.errors import UsageError
from tuneit.music.grid import bar_range
from tuneit.music.instruments import instrument
from tuneit.styles.extract import extract_style
from tuneit.styles.signatures import Signatures
from tuneit.styles.style import Style
from tuneit.styles.transcription import transcribe


def example_style(analysis: Analysis, bars: str | tuple[int, int] | None = None) -> Style:
    """From the whole song, or from those bars, as a DAW numbers them."""
    song, name, allowed = transcribe(analysis), analysis.song.name, None
    if bars is not None:
        first, last = bar_range(bars, analysis.grid, name)
        starts = recounted(analysis).grid.times[Signatures.of(song).first_beats] + 0.1
        allowed = (starts >= analysis.grid.numbered_bars[first - 1]) & (starts < analysis.grid.numbered_bars[last])
    style = extract_style(song, f"like {Path(name).stem}", allowed)
    if style is None:
        place = f" in bars {first}-{last}" if bars is not None else ""
        raise UsageError(f"{name}: has no style to learn{place}; an example needs two bars or more of bass or chords")
    # A sequencer's stand-in for a singer may be too slow or too soft to carry another tune.
    leads = [lead for lead in style.leads if instrument(lead[0]).family not in ("Pad", "Bass")]
    return replace(style, leads=leads)
