"""A style that a recipe picks by its song, names, and may score for other instruments."""

from dataclasses import replace
from typing import NotRequired, TypedDict

import numpy as np

from tuneit.errors import TuneitError
from tuneit.music.arrays import BandNotes
from tuneit.music.general_midi import PIANOS, SNARES
from tuneit.styles.band_notes import ACCOMPANIMENT, BASS, DRUMS
from tuneit.styles.style import FILL, Part, Style

SECOND = ACCOMPANIMENT + 1
GHOST_VELOCITY, GHOST_LENGTH = 0.55, 0.12  # a share, and beats


class Choice(TypedDict):
    song: str
    bars: NotRequired[tuple[int, int]]  # the first and the last to take patterns from, as the band counts them
    # Other songs, in the same metre and feel, to take those parts from.
    drums: NotRequired[str]
    bass: NotRequired[str]
    second: NotRequired[str]  # its main chord part becomes the second
    programs: NotRequired[list[int]]  # for the drums, the bass and each chord part to keep, from 0
    tempo: NotRequired[int]  # where it is at home
    ghost_notes: NotRequired[bool]


Named = dict[str, Choice]


def named_style(name: str, by_song: dict[str, Style], choice: Choice) -> Style:
    songs = {
        ACCOMPANIMENT: choice["song"],
        DRUMS: choice.get("drums"),
        BASS: choice.get("bass"),
        SECOND: choice.get("second"),
    }
    if missing := [song for song in songs.values() if song and song not in by_song]:
        raise TuneitError(f"{missing[0]}: is no training song with a typical style")
    style, programs = by_song[choice["song"]], choice.get("programs")
    for part in (DRUMS, BASS, SECOND):
        if song := songs[part]:
            style = _with_part(style, part, by_song[song])
    parts = {
        number: Part(programs[number], part.pedal and programs[number] in PIANOS) if programs else part
        for number, part in style.parts.items()
        if not programs or number < len(programs)
    }
    notes = style.notes[np.isin(style.notes["part"], list(parts))]
    notes = _ghosted(notes, style) if choice.get("ghost_notes") else notes
    return replace(style, name=name, parts=parts, tempo=choice.get("tempo", style.tempo), notes=notes)


def _with_part(style: Style, part: int, other: Style) -> Style:
    """Each bar takes the part from one of the other's bars of its kind, at the same place in the phrase if it can."""
    bars, pieces = style.bars.copy(), [style.notes[style.notes["part"] != part]]
    theirs = min(part, ACCOMPANIMENT)
    for number, (kind, phase, _) in enumerate(bars.tolist()):
        apart = other.bars["phase"] - phase
        source = int((100 * (other.bars["kind"] != kind) + 10 * (apart % 2) + np.abs(apart)).argmin())
        notes = other.notes[(other.notes["part"] == theirs) & (other.notes["tick"] // other.bar_ticks == source)]
        notes["tick"] += (number - source) * style.bar_ticks
        notes["part"] = part
        pieces.append(notes)
        bars["changes"][number] = (other.bars[source] if part == BASS else bars[number])["changes"]
    notes = np.concatenate(pieces)
    parts = style.parts | {part: other.parts[theirs]}
    return replace(style, parts=parts, bars=bars, notes=notes[np.argsort(notes["tick"], kind="stable")])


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
