"""A style that a recipe picks by its songs, names, and may score for other instruments."""

from dataclasses import replace
from typing import NotRequired, TypedDict

import numpy as np

from tuneit.errors import TuneitError
from tuneit.music.arrays import BandNotes, Mask
from tuneit.music.general_midi import GUITARS, PIANOS, SNARES
from tuneit.styles.band_notes import ACCOMPANIMENT, BASS, DRUMS, Strikes, by_part
from tuneit.styles.style import FILL, FULL, QUIET, Part, Style

SECOND = ACCOMPANIMENT + 1
GHOST_VELOCITY, GHOST_LENGTH = 0.55, 0.12  # a share, and beats
LEVEL_VELOCITY = {QUIET: 0.85, FULL: 1.1}  # against the style's own


class Choice(TypedDict):
    song: str
    bars: NotRequired[tuple[int, int]]  # the first and the last to take patterns from, as the band counts them
    # Other songs, in the same metre and feel, to take a part or a level from.
    drums: NotRequired[str]
    bass: NotRequired[str]
    second: NotRequired[str]  # its main chord part becomes the second
    quiet: NotRequired[str]
    full: NotRequired[str]
    programs: NotRequired[list[int]]  # for the drums, the bass and each chord part to keep, from 0
    voices: NotRequired[int]  # the most notes of a chord to keep, from the bottom
    tempo: NotRequired[int]  # where it is at home
    ghost_notes: NotRequired[bool]


Named = dict[str, Choice]


def named_style(name: str, by_song: dict[str, Style], choice: Choice) -> Style:
    def style_of(song: str) -> Style:
        if song not in by_song:
            raise TuneitError(f"{song}: is no training song with a typical style")
        return by_song[song]

    style, programs = style_of(choice["song"]), choice.get("programs")
    for part, song in ((DRUMS, choice.get("drums")), (BASS, choice.get("bass")), (SECOND, choice.get("second"))):
        style = _with_part(style, part, style_of(song)) if song else style
    for level, song in ((QUIET, choice.get("quiet")), (FULL, choice.get("full"))):
        style = _with_level(style, level, style_of(song)) if song else style
    parts = {
        number: Part(programs[number], part.pedal and programs[number] in (*PIANOS, *GUITARS)) if programs else part
        for number, part in style.parts.items()
        if not programs or number < len(programs)
    }
    notes = style.notes[by_part(style.notes)]
    is_kept = (Strikes.of(notes).rank < choice.get("voices", len(notes))) | (notes["part"] == DRUMS)
    notes = notes[is_kept & np.isin(notes["part"], list(parts))]
    notes = _ghosted(notes, style) if choice.get("ghost_notes") else notes
    notes = notes[np.argsort(notes["tick"], kind="stable")]
    return replace(style, name=name, parts=parts, tempo=choice.get("tempo", style.tempo), notes=notes)


def _with_part(style: Style, part: int, other: Style) -> Style:
    theirs = min(part, ACCOMPANIMENT)
    borrowed = replace(other, notes=other.notes[other.notes["part"] == theirs])
    borrowed.notes["part"] = part
    mixed = _mixed(style, style.notes["part"] == part, borrowed, style.bars["kind"] >= 0, follows=part == BASS)
    return replace(mixed, parts=style.parts | {part: other.parts[theirs]})


def _with_level(style: Style, level: int, other: Style) -> Style:
    borrowed, bars = replace(other, notes=other.notes.copy()), style.bars["kind"] == level
    gain = LEVEL_VELOCITY[level] * style.notes["velocity"].mean() / other.notes["velocity"].mean()
    borrowed.notes["velocity"] = gain * other.notes["velocity"]
    return _mixed(style, bars[style.notes["tick"] // style.bar_ticks], borrowed, bars, follows=True)


def _mixed(style: Style, replaced: Mask, other: Style, among: Mask, follows: bool) -> Style:
    """Those bars each take one of the other's of their kind, from the same place in the phrase if they can.

    With `follows`, they also take its changes of chord.
    """
    bars, pieces = style.bars.copy(), [style.notes[~replaced]]
    for number in np.flatnonzero(among):
        apart = other.bars["phase"] - bars["phase"][number]
        source = (100 * (other.bars["kind"] != bars["kind"][number]) + 10 * (apart % 2) + np.abs(apart)).argmin()
        pieces.append(other.notes[other.notes["tick"] // other.bar_ticks == source])
        pieces[-1]["tick"] += (number - source) * style.bar_ticks
        if follows:
            bars["changes"][number] = other.bars["changes"][source]
    return replace(style, bars=bars, notes=np.concatenate(pieces))


def _ghosted(notes: BandNotes, style: Style) -> BandNotes:
    """Sequencers wrote the bass's and the snare's pickup sixteenths at full weight, where players ghost them."""
    in_groove = style.bars["kind"][notes["tick"] // style.bar_ticks] < FILL
    for plays in (notes["part"] == BASS, (notes["part"] == DRUMS) & np.isin(notes["pitch"], SNARES)):
        leads_on = np.isin(notes["tick"] + 3, notes["tick"][plays]) | (notes["part"] == DRUMS)
        is_ghost = plays & leads_on & in_groove & (notes["tick"] % 6 == 3)
        softest = GHOST_VELOCITY * np.median(notes["velocity"][plays])
        notes["velocity"][is_ghost] = np.minimum(notes["velocity"][is_ghost], softest)
        notes["length"][is_ghost] = GHOST_LENGTH
    return notes
