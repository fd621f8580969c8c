"""Takes a style from a song: its steadiest passages from quiet to full, its fills, and a last chord."""

from typing import NamedTuple

import numpy as np

from tuneit.analysis.lead_sheet import TICKS
from tuneit.analysis.swing import STRAIGHT
from tuneit.music.array_tools import distinct, is_in, joined, median
from tuneit.music.arrays import BandNotes, Features, Floats, Indices, Mask
from tuneit.music.general_midi import CRASHES, KICKS
from tuneit.music.instruments import instrument
from tuneit.styles.band_notes import ACCOMPANIMENT, BASS, DRUMS, GRID, Strikes, by_part
from tuneit.styles.bar_vectors import KINDS, SNARE, TOM, BarVectors, unit
from tuneit.styles.style import ENDING, FILL, FULL, MEDIUM, PATTERN_BAR, QUIET, Style
from tuneit.styles.transcription import LARGEST_CHORD, Transcription

PASSAGE_BEATS = 32
FEWEST_BARS, FILLS = 2, 2
FILL_HITS = 2
MOSTLY = 0.6  # the share of the bars in which a part must play to belong to them
# Cosines: of a part's bars with their neighbours, and of a bar against its passage's.
STEADY_PART, STRAY_BAR = 0.45, 0.8
STRAY_NOTES = 0.25  # of a part's strikes
ROLL = 0.06  # beats between the notes of a rolled chord
CRASH_VELOCITY = 1.1


class Bar(NamedTuple):
    row: int  # in the bar vectors
    kind: int
    phase: int
    parts: Mask


def extract_style(song: Transcription, name: str, among: Mask | None = None, most_parts: int = 99) -> Style | None:
    """`among` is (parts, bars of the bar vectors): the patterns that may be used. None if there is nothing to take."""
    by_bar = BarVectors.of(song)
    if len(by_bar.numbers) < FEWEST_BARS:
        return None
    vectors = unit(by_bar.vectors)
    allowed = (vectors.max(axis=2) > 0) & (True if among is None else among)
    steadiness = _steadiness(vectors)
    core = _rhythm_section(song, by_bar, allowed, steadiness)
    while core and allowed[core].all(axis=0).sum() < FEWEST_BARS:
        core = core[1:]
    if core in ([], [DRUMS]):
        return None
    usable = allowed[core].min(axis=0)
    # A jazz drummer comments all the time, but elsewhere a fill would come round with its bar.
    if (
        song.sheet.offbeat == STRAIGHT
        and 2 * np.sum(grooves := usable & (_extra_hits(by_bar) < FILL_HITS)) > usable.sum() + FEWEST_BARS
    ):
        usable = grooves
    bars, energy = [], _energy(song, by_bar)
    length = min(2 * -(-PASSAGE_BEATS // by_bar.bar_beats // 2), 8 + 8 * (by_bar.bar_beats < 3))
    for level, third in enumerate(_levels(energy, usable, length)):
        rows = _passage(vectors, steadiness, core, third, usable, length)
        bars += _steady_bars(rows, level, vectors, steadiness, allowed, core, usable)
    # Windows overlap the thirds, so they may have come out in another order.
    order = np.argsort([np.mean([energy[bar.row] for bar in bars if bar.kind == n]) for n in (QUIET, MEDIUM, FULL)])
    bars = [bar._replace(kind=order.tolist().index(bar.kind)) for bar in bars]
    bars += _fills(song, by_bar, allowed)
    return _assembled(song, name, by_bar, bars, core, most_parts)


def _steadiness(vectors: Features) -> Floats:
    """(parts, bars): the likeness of each to the likest of the bars one, two and four away."""
    padded, bars = np.pad(vectors, ((0, 0), (4, 4), (0, 0))), vectors.shape[1]
    return np.max([np.sum(vectors * padded[:, 4 + n : 4 + n + bars], axis=2) for n in (-4, -2, -1, 1, 2, 4)], axis=0)


def _rhythm_section(song: Transcription, by_bar: BarVectors, allowed: Mask, steadiness: Floats) -> list[int]:
    """The drums and the bass if they play throughout, and last the chord part that carries the harmony."""
    active = max(allowed[BASS:].any(axis=0).sum(), 1)
    core = [part for part in (DRUMS, BASS) if part in song.parts and allowed[part].sum() > active / 3]
    notes, worth = song.notes, {}
    for part in (number for number in song.parts if number >= ACCOMPANIMENT and allowed[number].any()):
        own = (notes["part"] == part) & (by_bar.bar_of_note >= 0)
        classes = (
            len(distinct(by_bar.bar_of_note[own] * 12 + notes["pitch"][own] % 12))
            / by_bar.vectors[part].any(axis=1).sum()
        )
        comps = instrument(song.parts[part].program).family in ("Piano", "Keys", "Guitar")
        worth[part] = np.sum(steadiness[part] * allowed[part]) * min(classes, 3) * (1.4 if comps else 1)
    return core + ([max(worth, key=worth.__getitem__)] if worth else [])


def _energy(song: Transcription, by_bar: BarVectors) -> Floats:
    own = by_bar.bar_of_note >= 0
    weight = song.notes["velocity"] ** 1.5 / np.sqrt(Strikes.of(song.notes).size)
    return np.log(np.bincount(by_bar.bar_of_note[own], weight[own], len(by_bar.numbers)) + 1)


def _levels(energy: Floats, usable: Mask, length: int) -> list[Mask]:
    """The quietest, the middle and the fullest third of the bars. A short example is all one."""
    if usable.sum() < 2 * length:
        return [usable] * 3
    smooth = np.convolve(energy * usable, np.ones(3), "same") / np.maximum(np.convolve(usable, np.ones(3), "same"), 1)
    rank = np.argsort(np.argsort(np.where(usable, smooth, np.inf), kind="stable"))
    return [usable & (3 * rank // usable.sum() == level) for level in (QUIET, MEDIUM, FULL)]


def _passage(vectors: Features, steadiness: Floats, core: list[int], among: Mask, usable: Mask, length: int) -> Indices:
    """The run of bars that is steadiest, and most like all those of its level."""
    usual = vectors[:, among].mean(axis=1)
    weights = np.where(is_in(np.arange(len(vectors)), core), 1, 0.5)
    worth = weights @ (np.einsum("pbk,pk->pb", vectors, usual) + 0.3 * steadiness) * (among + 0.75 * (usable & ~among))
    length = min(length, len(worth))
    return np.arange(length) + np.convolve(worth, np.ones(length), "valid").argmax()


def _steady_bars(
    rows: Indices, level: int, vectors: Features, steadiness: Floats, allowed: Mask, core: list[int], usable: Mask
) -> list[Bar]:
    """Without the parts that come and go or play solos, and the bars that break the groove."""
    phases, rows = np.flatnonzero(usable[rows]), rows[usable[rows]]
    parts = (allowed[:, rows].mean(axis=1) >= MOSTLY) & (steadiness[:, rows].mean(axis=1) >= STEADY_PART)
    parts[core] = True
    section = vectors[core][:, rows]
    likeness = np.einsum("pbk,pk->pb", section, unit(section.sum(axis=1)))
    is_usual = (likeness >= STRAY_BAR * np.median(likeness, axis=1, keepdims=True)).all(axis=0)
    kept = is_usual if is_usual.sum() >= FEWEST_BARS else np.ones(len(rows), bool)
    return [
        Bar(row, level, phase, parts & allowed[:, row]) for row, phase in zip(rows[kept], phases[kept], strict=True)
    ]


def _extra_hits(by_bar: BarVectors) -> Floats:
    """For each bar, the snares and toms in its second half that the groove does not have."""
    drums = by_bar.vectors[DRUMS].reshape(len(by_bar.numbers), -1, KINDS)[:, :, [SNARE, TOM]]
    is_rare = drums.sum(axis=0) < 0.25 * by_bar.vectors[DRUMS].any(axis=1).sum()
    return (drums * is_rare)[:, by_bar.bar_beats // 2 * len(GRID) :].sum(axis=(1, 2))


def _fills(song: Transcription, by_bar: BarVectors, allowed: Mask) -> list[Bar]:
    """At best those that come before a crash."""
    drums, extra = by_bar.vectors[DRUMS], _extra_hits(by_bar)
    notes = song.notes[(song.notes["part"] == DRUMS) & is_in(song.notes["pitch"], CRASHES)]
    arrives = is_in((by_bar.first_beats + by_bar.bar_beats) * TICKS, notes["tick"])
    keeps_time = by_bar.vectors[DRUMS, :, :KINDS].any(axis=1)
    worth = (
        (np.minimum(extra, 4) + 2 * arrives - 0.3 * np.maximum(extra - 8, 0))
        * (extra >= FILL_HITS)
        * allowed[DRUMS]
        * keeps_time
    )
    firsts = np.unique(drums[order := np.argsort(-worth, kind="stable")], axis=0, return_index=True)[1]
    rows = [row for row in order[np.sort(firsts)[:FILLS]] if worth[row] > 0]
    return [
        Bar(row, FILL, phase, allowed[:, row] & (np.arange(len(allowed)) <= BASS)) for phase, row in enumerate(rows)
    ]


def _assembled(
    song: Transcription, name: str, by_bar: BarVectors, bars: list[Bar], core: list[int], most: int
) -> Style:
    sheet, beats, pieces = song.sheet, by_bar.bar_beats, []
    uses = np.sum([bar.parts for bar in bars], axis=0)
    further = sorted((n for n in song.parts if n >= ACCOMPANIMENT and uses[n]), key=lambda n: (n not in core, -uses[n]))
    numbers = {n: n for n in (DRUMS, BASS) if uses[n : n + 1].any()} | {
        old: n for n, old in enumerate(further[:most], ACCOMPANIMENT)
    }
    renumbered = np.array([numbers.get(n, -1) for n in range(len(uses))])
    table = np.zeros(len(bars) + 1, PATTERN_BAR)
    for place, bar in enumerate(bars):
        notes = song.notes[(by_bar.bar_of_note == bar.row) & (bar.parts & (renumbered >= 0))[song.notes["part"]]]
        first = by_bar.first_beats[bar.row]
        notes["tick"] += (place * beats - first) * TICKS
        notes["part"] = renumbered[notes["part"]]
        changed = is_in(first + np.arange(beats + 1), (sheet.chords["tick"] + TICKS // 2) // TICKS)
        table[place] = bar.kind, bar.phase, changed[:31] @ 2 ** np.arange(len(changed[:31]))
        pieces.append(notes)
    notes = _without_strays(np.concatenate(pieces), len(bars))
    table["kind"][-1] = ENDING
    notes = joined(notes, last_chord(notes, table["kind"][notes["tick"] // (beats * TICKS)] == FULL, len(bars) * beats))
    parts = {new: song.parts[old] for old, new in numbers.items()}
    leads = [] if song.lead is None else [[song.lead, *instrument(song.lead)[1:]]]
    notes = notes[np.argsort(notes["tick"], kind="stable")]
    return Style(name, beats, round(sheet.tempo), sheet.offbeat, sheet.is_ternary, parts, table, notes, leads)


def _without_strays(notes: BandNotes, bars: int) -> BandNotes:
    """Crashes that marked that song's sections, and single notes that a player of chords added to its tune."""
    notes = notes[by_part(notes)]
    is_crash, strikes = (notes["part"] == DRUMS) & is_in(notes["pitch"], CRASHES), Strikes.of(notes)
    singles = np.bincount(notes["part"], strikes.size == 1) / np.maximum(
        np.bincount(notes["part"], strikes.rank == 0), 1
    )
    is_stray = (notes["part"] >= ACCOMPANIMENT) & (strikes.size == 1) & (singles[notes["part"]] < STRAY_NOTES)
    return notes[~is_stray & ~(is_crash & (is_crash.sum() < 1.5 * bars))]


def last_chord(notes: BandNotes, is_full: Mask, beat: int) -> BandNotes:
    """Each part's fullest voicing, rolled if it played it broken, with a kick and a crash."""
    pieces = []
    for part in distinct(notes["part"][is_full]).tolist():
        own = notes[is_full & (notes["part"] == part)]
        size = Strikes.of(own).size
        if part == DRUMS:
            chord = own[[0, 0]]
            chord["pitch"], chord["velocity"] = (KICKS[1], CRASHES[0]), CRASH_VELOCITY * median(own["velocity"])
        elif part == BASS:
            chord = own[[own["opens"].argmax()]]
        elif median(size) > 1:
            chord = own[own["tick"] == own["tick"][np.minimum(size, 4).argmax()]]
        else:
            chord = own[np.cumsum(np.diff(own["root"], prepend=own["root"][0]) != 0) == 0]
            chord = chord[np.unique(chord["pitch"], return_index=True)[1][: LARGEST_CHORD - 2]]
        chord["tick"], chord["opens"], chord["closes"] = beat * TICKS, True, True
        chord["delay"] = ROLL * np.arange(1, len(chord) + 1) * (part > BASS and median(size) == 1)
        pieces.append(chord)
    return np.concatenate(pieces)
