"""What a transfer did, in figures and words."""

from dataclasses import dataclass, field

import numpy as np

from tuneit.analysis.analyse import Analysis, melody_parts
from tuneit.analysis.roles import FILL, MELODY
from tuneit.arranger.settings import Settings, choices
from tuneit.music.arrays import Indices
from tuneit.music.measures import harmony_kept, notes_kept
from tuneit.music.parts import is_percussion, part_names
from tuneit.music.piano_roll import sixteenths
from tuneit.music.song import Song
from tuneit.performance.tracks import kept_notes

STRAY_SHARE = 0.03


@dataclass(frozen=True, kw_only=True)
class Summary:
    target: str
    source: str | None = None
    style: str | None = None
    before: dict[str, float] = field(default_factory=dict)
    after: dict[str, float] = field(default_factory=dict)
    melody_kept: float | None = None
    harmony_kept: float | None = None
    # The input's parts by name. One may give the melody and have its other notes rewritten.
    melody_from: tuple[str, ...] = ()
    fills_from: tuple[str, ...] = ()
    rewritten: tuple[str, ...] = ()
    kept: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()


def summarise(analysis: Analysis, result: Song, settings: Settings, target: str) -> Summary:
    song, names, roles = analysis.song, part_names(analysis.song), analysis.chart.notes["role"]
    notes, kept = (
        song.notes,
        kept_notes(song, choices("keep", settings.keep)) | (song.is_pitched & (settings.strength == 0)),
    )
    old, new = sixteenths(song.pitched), sixteenths(result.pitched)

    def named(parts: Indices, remark: str = "") -> tuple[str, ...]:
        """Those with more than a few stray notes."""
        counts = np.bincount(parts, minlength=len(names))
        is_much = (counts > 0) & (counts >= STRAY_SHARE * np.bincount(notes["part"], minlength=len(counts)))
        return tuple(dict.fromkeys(names[part] + remark for part in np.flatnonzero(is_much).tolist()))

    arranged, drums = ~kept[song.is_pitched], is_percussion(notes) & ~kept
    return Summary(
        target=target,
        source=settings.source,
        melody_kept=round(notes_kept(old.compress(roles == MELODY), new), 4) if analysis.is_melody.any() else None,
        harmony_kept=round(harmony_kept(old, new), 4),
        melody_from=tuple(melody_parts(song, analysis.is_melody)),
        fills_from=named(song.pitched["part"][arranged & (roles == FILL)]),
        rewritten=named(song.pitched["part"][arranged & (roles > FILL)]),
        kept=named(notes["part"][kept]),
        left_out=("drums",) * bool(drums.any())
        + named(notes["part"][notes["unpitched"] & ~kept], " (unpitched notes)")
        + named(notes["part"][notes["muted"] & ~notes["unpitched"] & ~drums & ~kept], " (muted)"),
        notices=analysis.notices + (f"already {target}; rearranged all the same",) * (settings.source == target),
    )
