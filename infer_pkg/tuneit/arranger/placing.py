"""Lays a style's bars along a song, and fits them to its metre, subdivision, tempo and form."""

import numpy as np

from tuneit.analysis.lead_sheet import SWUNG, TICKS, LeadSheet
from tuneit.arranger.form import Form
from tuneit.arranger.slots import make_slots
from tuneit.music.array_tools import is_in, joined, median
from tuneit.music.arrays import Floats, Indices, Ints, Mask, Slots
from tuneit.music.general_midi import CRASHES, HATS_AND_RIDES
from tuneit.styles.band_notes import BASS, DRUMS, OFFBEAT, by_part, moments, runs
from tuneit.styles.style import ENDING, FILL, QUIET, Style

# What a pattern pays: for a chord change that only the song has, or only the pattern; and for being out of its turn.
UNMET_CHANGE, SPARE_CHANGE = 0.8, 0.5
OUT_OF_TURN = {2: 0.6, 4: 0.15, 8: 0.1, 16: 0.05}
IN_THREES = np.array([0, 1, 2, 4, 4, 5, 8, 7, 8, 8, 10, 11])  # where each tick of a straight beat goes
QUICKEST = 0.095  # seconds between sixteenths, in a style that is taken faster than its own song took it
HALF_A_PASSAGE = 4  # bars
FILLED = 0.35  # the share of the sections that a fill leads into, as in real songs
PLAIN_FILL = np.array([38, 38, 47, 43])


def place_style(style: Style, sheet: LeadSheet, form: Form) -> Slots:
    """In `by_part` order, with the chords that the patterns came with."""
    group, beat_in_pattern, turn = _groups(style.bar_beats, sheet, form)
    bar = sheet.bar[np.flatnonzero(np.diff(group, prepend=-1))]
    turn = turn + HALF_A_PASSAGE * _varies(form)[bar]
    pattern = _patterns(style, sheet, _kinds_by_fullness(style)[form.level[bar]], turn, group, beat_in_pattern)
    playing = ~form.resting & (np.arange(len(group)) < (len(group) if form.ending is None else form.ending))
    slots = _beats_of(style, np.flatnonzero(playing), (pattern[group] * style.bar_beats + beat_in_pattern)[playing])

    is_downbeat = np.diff(sheet.bar, prepend=-1) > 0
    arrivals = np.flatnonzero(is_downbeat & form.arrives[sheet.bar] & playing)
    filled = np.flatnonzero(is_downbeat & _gets_fill(form)[sheet.bar] & playing)
    goals = joined(filled, form.ending) if form.ending and is_downbeat[form.ending] else filled
    leading = is_in(group, group[goals - 1]) & playing
    if len(fills := np.flatnonzero(style.bars["kind"] == FILL)):
        # A quiet passage gets only the end of the fill.
        leading &= (form.level[sheet.bar] > QUIET) | (2 * beat_in_pattern >= style.bar_beats)
        chosen = fills[np.searchsorted(group[goals - 1], group[leading]) % len(fills)]
        fill = _beats_of(style, np.flatnonzero(leading), chosen * style.bar_beats + beat_in_pattern[leading])
        slots = joined(slots.compress(~is_in(_part_beats(slots), _whole_groups(fill, leading, group))), fill)
    else:
        slots = _with_plain_fills(slots, style, goals[playing[goals - 1]] - 1)
    slots = _subdivided(slots.take(by_part(slots)), style, sheet)
    last = make_slots(*[style.notes[style.bars["kind"][style.notes["tick"] // style.bar_ticks] == ENDING]] * 2)
    slots = _with_crashes(slots, last, arrivals[form.level[sheet.bar[arrivals]] > QUIET])
    if form.ending is not None:
        last["tick"], last["length"] = form.ending * TICKS, np.where(last["part"] == DRUMS, 1, len(group) - form.ending)
        slots = joined(slots, last)
    return slots.take(by_part(slots))


def _kinds_by_fullness(style: Style) -> Indices:
    """Its three levels from the sparsest, since a style whose parts come from several songs may have them mixed."""
    kinds = style.bars["kind"]
    weight = np.bincount(kinds[style.notes["tick"] // style.bar_ticks], style.notes["velocity"], FILL)[:FILL]
    return np.argsort(weight / np.maximum(np.bincount(kinds, None, FILL)[:FILL], 1), kind="stable")


def _gets_fill(form: Form) -> Mask:
    """The bars that a fill leads into: first those where the energy rises, and then others, evenly spread."""
    bars = np.flatnonzero(form.arrives)
    level, rise = form.level[bars], form.level[bars] - form.level[bars - 1]
    worth = 2 * rise + 0.3 * level + np.arange(len(bars)) * FILLED % 1
    chosen = bars[np.argsort(-worth, kind="stable")[: max(round(FILLED * len(bars)), 1)]]
    return is_in(np.arange(len(form.arrives)), chosen)


def _varies(form: Form) -> Mask:
    """The bars that take another of the style's: the later half of each phrase, every second time that it comes."""
    order = np.argsort(form.origin, kind="stable")
    visit = np.zeros(len(order), int)
    visit[order] = np.arange(len(order)) - np.searchsorted(form.origin[order], form.origin[order])
    return (visit % 2 == 1) & (form.phase % 4 >= 2)


def _with_plain_fills(slots: Slots, style: Style, beats: Indices) -> Slots:
    """For a drummer whose bars had no fill: those beats go down the kit from the snare."""
    drums = slots[slots["part"] == DRUMS]
    if not len(drums):
        return slots
    ticks = np.array([0, 4, 8] if style.offbeat > SWUNG else [0, 3, 6, 9])
    fill = np.repeat(drums[:1], len(beats) * len(ticks))
    fill["tick"], fill["pitch"] = (
        (TICKS * beats[:, None] + ticks).ravel(),
        np.tile(PLAIN_FILL[-len(ticks) :], len(beats)),
    )
    fill["velocity"], fill["delay"], fill["length"] = median(drums["velocity"]), 0, 0.25
    return joined(slots.compress((slots["part"] != DRUMS) | ~is_in(slots["tick"] // TICKS, beats)), fill)


def _groups(pattern_beats: int, sheet: LeadSheet, form: Form) -> tuple[Indices, Indices, Ints]:
    """Each beat's group, which one pattern fills; the pattern's beat for it; and each group's turn in its section.

    Short bars join, and long ones divide: five beats as three and two, seven as four and three.
    """
    position, bar_beats, phase = sheet.beats["position"], sheet.beats["bar_beats"], form.phase[sheet.bar]
    joins = (bar_beats <= 2) & (pattern_beats % bar_beats == 0)
    fits = (bar_beats % pattern_beats == 0) & ((pattern_beats > 2) | (bar_beats != 6))
    size = np.select([joins | fits, (bar_beats % 3 == 0) | (bar_beats == 5)], [pattern_beats, 3], 4)
    count = phase * np.where(joins, bar_beats, -(-bar_beats // size) * size) + position
    turn, place = np.divmod(count, size)
    size = np.where(joins, size, np.minimum(size, bar_beats - position + place))
    # The first and last beats of a pattern carry its groove, so any others give way or repeat.
    beat = np.where((place == size - 1) & (place > 0), pattern_beats - 1, np.minimum(place, max(pattern_beats - 2, 1)))
    starts = (place == 0) | (np.arange(len(place)) == 0)
    return np.cumsum(starts) - 1, np.minimum(beat, pattern_beats - 1), turn[starts]


def _patterns(style: Style, sheet: LeadSheet, level: Indices, turn: Ints, group: Indices, beat: Indices) -> Indices:
    """For each group, the bar of its level whose turn it is, unless another's chords change more as the song's do."""
    changes = is_in(np.arange(len(group) + 1), (sheet.chords["tick"] + OFFBEAT) // TICKS)
    ours = np.zeros((len(level), style.bar_beats + 1))
    ours[group, beat] = changes[:-1]
    ours[:, -1] = changes[np.flatnonzero(np.diff(group, append=-1)) + 1]
    theirs = style.bars["changes"][:, None] >> np.minimum(np.arange(style.bar_beats + 1), 31) & 1
    weights = np.array([0.2, *[1] * (style.bar_beats - 1), 0.3])
    costs = UNMET_CHANGE * (ours * weights) @ (1 - theirs.T) + SPARE_CHANGE * ((1 - ours) * weights) @ theirs.T
    for cycle, cost in OUT_OF_TURN.items():
        costs += cost * ((turn[:, None] - style.bars["phase"]) % cycle > 0)
    return np.where(level[:, None] == style.bars["kind"], costs, np.inf).argmin(axis=1)


def _beats_of(style: Style, beats: Indices, sources: Indices) -> Slots:
    first, stop = (np.searchsorted(style.notes["tick"], edge * TICKS) for edge in (sources, sources + 1))
    rows, run = runs(first, stop - first)
    slots = make_slots(style.notes.take(rows), style.notes.take(rows))
    slots["tick"] += (beats - sources)[run] * TICKS
    return slots


def _part_beats(slots: Slots) -> Ints:
    return moments(slots) - slots["tick"] % TICKS


def _whole_groups(fill: Slots, leading: Mask, group: Indices) -> Ints:
    """The parts and beats that a fill takes over, including those in which it rests."""
    beats, parts = np.flatnonzero(leading), np.array([[DRUMS], [BASS]], np.int64)
    has_part = is_in(2 * group[beats] + parts, 2 * group[fill["tick"] // TICKS] + fill["part"])
    return ((parts << 32) + beats * TICKS)[has_part]


def in_threes(sheet: LeadSheet) -> Mask:
    """The beats of passages in triplets or a compound metre. The band ignores a lone triplet in the tune."""
    beats, ternary = (
        np.convolve(np.bincount(sheet.bar, own), np.ones(3))[1:-1] for own in (None, sheet.beats["ternary"])
    )
    return (ternary > 0.7 * beats)[sheet.bar]


def _subdivided(slots: Slots, style: Style, sheet: LeadSheet) -> Slots:
    """A straight style goes into threes where the song does, and drops its sixteenths where they would be a blur."""
    beat, tick = np.divmod(slots["tick"], TICKS)
    tempo = 60 / median(sheet.beats["seconds"][beat]) if len(slots) else 0
    is_rushed = tempo > max(15 / QUICKEST, 1.15 * style.tempo)
    is_quick = is_in(tick, (3, 9) if style.offbeat <= SWUNG else (3, 4))
    moves = in_threes(sheet)[beat] & (style.offbeat <= SWUNG)
    before, end = moments(slots), _swung(slots["tick"] / TICKS + slots["length"])
    slots["tick"] += moves * (IN_THREES[tick] - tick)
    slots["length"] = np.where(moves, np.maximum(end - slots["tick"] / TICKS, 0.2), slots["length"])
    # Where two strikes now fall together, the earlier stays.
    is_first = before == before[np.searchsorted(moments(slots), moments(slots))]
    return slots.compress(is_first & ~(is_rushed & is_quick))


def _swung(beats: Floats) -> Floats:
    return np.floor(beats) + np.interp(beats % 1, [0, 1 / 2, 1], [0, 2 / 3, 1])


def _with_crashes(slots: Slots, last: Slots, beats: Indices) -> Slots:
    """The ending's crash marks each arrival, in place of the hi-hat or ride."""
    crash = last[(last["part"] == DRUMS) & is_in(last["pitch"], CRASHES)]
    if not len(crash):
        return slots
    crashes = np.repeat(crash[:1], len(beats))
    crashes["tick"] = beats * TICKS
    is_cymbal = (slots["part"] == DRUMS) & is_in(slots["pitch"], HATS_AND_RIDES + CRASHES)
    return joined(slots.compress(~(is_cymbal & is_in(slots["tick"], crashes["tick"]))), crashes)
