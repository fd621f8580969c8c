"""What a transfer did, in figures and words."""

from dataclasses import dataclass, field

import numpy as np

from tuneit.analysis.chart import Analysis
from tuneit.analysis.roles import MELODY
from tuneit.music.measures import harmony_kept, notes_kept
from tuneit.music.piano_roll import sixteenths
from tuneit.music.song import Song


@dataclass(frozen=True, kw_only=True)
class Summary:
    target: str
    source: str | None = None
    before: dict[str, float] = field(default_factory=dict)
    after: dict[str, float] = field(default_factory=dict)
    melody_kept: float | None = None
    harmony_kept: float | None = None
    left_out: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()


def summarise(analysis: Analysis, result: Song, source: str | None, target: str) -> Summary:
    song = analysis.song
    old, new = sixteenths(song.pitched), sixteenths(result.pitched)
    return Summary(
        target=target,
        source=source,
        melody_kept=round(notes_kept(old[analysis.chart.notes["role"] == MELODY], new), 4),
        harmony_kept=round(harmony_kept(old, new), 4),
        left_out=("drums",) if np.sum(result.notes["drum"]) < np.sum(song.notes["drum"]) else (),
        notices=_notices(analysis, source, target),
    )


def _notices(analysis: Analysis, source: str | None, target: str) -> tuple[str, ...]:
    notices = list(analysis.song.repairs)
    if analysis.grid.free_time:
        notices.append("played in free time; the beat was found from the notes")
    if source == target:
        notices.append(f"already {target}; rearranged all the same")
    return tuple(notices)
