"""A style that a recipe picks by its song, names, and may score for other instruments."""

from dataclasses import replace

import numpy as np

from tuneit.errors import TuneitError
from tuneit.music.arrays import BandNotes
from tuneit.music.general_midi import PIANOS, SNARES
from tuneit.styles.band_notes import BASS, DRUMS
from tuneit.styles.style import FILL, Part, Style

GHOST_VELOCITY, GHOST_LENGTH = 0.55, 0.12  # a share, and beats


def named_style(
    name: str,
    by_song: dict[str, Style],
    song: str,
    programs: list[int] | None = None,
    tempo: int = 0,
    ghost_notes: bool = False,
) -> Style:
    """`programs` are for the drums, the bass and each chord part to keep, from 0. `tempo` is where it is at home."""
    if song not in by_song:
        raise TuneitError(f"{song}: is no training song with a typical style")
    style = by_song[song]
    parts = {
        number: Part(programs[number], part.pedal and programs[number] in PIANOS) if programs else part
        for number, part in style.parts.items()
        if not programs or number < len(programs)
    }
    notes = style.notes[np.isin(style.notes["part"], list(parts))]
    return replace(
        style,
        name=name,
        parts=parts,
        tempo=tempo or style.tempo,
        notes=_ghosted(notes, style) if ghost_notes else notes,
    )


def _ghosted(notes: BandNotes, style: Style) -> BandNotes:
    """Sequencers wrote the bass's and the snare's pickup sixteenths at full weight, where players ghost them."""
    for plays in (notes["part"] == BASS, (notes["part"] == DRUMS) & np.isin(notes["pitch"], SNARES)):
        leads_on = np.isin(notes["tick"] + 3, notes["tick"][plays]) | (notes["part"] == DRUMS)
        is_ghost = (
            plays & leads_on & (notes["tick"] % 6 == 3) & (style.bars["kind"][notes["tick"] // style.bar_ticks] < FILL)
        )
        notes["velocity"][is_ghost] = np.minimum(
            notes["velocity"][is_ghost], GHOST_VELOCITY * np.median(notes["velocity"][plays])
        )
        notes["length"][is_ghost] = GHOST_LENGTH
    return notes
