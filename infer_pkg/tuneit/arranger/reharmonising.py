"""From chords to chords: richer ones for jazz, and plainer ones for most other genres."""

from itertools import pairwise

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.arranger.jazz_chords import Span, jazz_chords
from tuneit.arranger.melody_fit import MelodyFit
from tuneit.music.array_tools import distinct, is_in, joined
from tuneit.music.chords import (
    CHORD_TONES,
    DIMINISHED,
    DOMINANT,
    MAJOR,
    MINOR,
    QUALITIES,
    SCALES,
    SUSPENDED,
    Change,
    Chord,
)

LEANED_ON = 1.5  # the weight at which the tune keeps a seventh or a sixth in its chord, at half boldness
BARE = 0.75  # from this boldness, dominant sevenths and tritone substitutes go too
LONGEST_SPAN = 2  # bars


def reharmonised(analysis: Analysis, boldness: float, toward_jazz: bool, keeps_written: bool) -> list[Change]:
    """With `keeps_written`, the chords that someone wrote down stay as they are."""
    if not boldness or not analysis.changes:
        return analysis.changes
    merged = _merged(analysis.changes, analysis.key.tonic, keeps_written) if toward_jazz else analysis.changes
    spans, fit = _spans(analysis, merged, keeps_written), MelodyFit.of(analysis)
    if toward_jazz:
        placed = jazz_chords(spans, fit, analysis, boldness)
    else:
        placed = [(span.start, _plainer(span, fit, boldness)) for span in spans]
    own_times = {span.start: span.time for span in spans}
    changes = [
        Change(own_times[beat] if beat in own_times else float(analysis.grid.times[round(beat)]), chord)
        for beat, chord in placed
    ]
    return changes[:1] + [now for before, now in pairwise(changes) if _sound(now.chord) != _sound(before.chord)]


def _sound(chord: Chord | None) -> Chord | None:
    return chord._replace(spelling="") if chord and chord.spelling else chord


def _merged(changes: list[Change], tonic: int, keeps_written: bool) -> list[Change]:
    """A triad beside its own seventh chord, as in G G7 or G7 G, is all one seventh chord to a jazz player."""
    merged = changes[:1]
    for change in changes[1:]:
        (time, before), now = merged[-1], change.chord
        if before and now and not (keeps_written and (before.spelling or now.spelling)):
            smaller, larger = sorted((before, now), key=lambda chord: len(chord.pitch_classes))
            is_part = smaller.quality <= MINOR and set(smaller.pitch_classes) <= set(larger.pitch_classes)
            # I7 is a move toward IV, and so stays a chord of its own.
            is_leaving = larger[:2] == (tonic, DOMINANT)
            if is_part and (before.root, before.bass) == (now.root, now.bass) and not is_leaving:
                merged[-1] = Change(time, larger)
                continue
        merged.append(change)
    return merged


def _spans(analysis: Analysis, changes: list[Change], keeps_written: bool) -> list[Span]:
    """The chords, cut at each section and, where they last, every two bars."""
    grid = analysis.grid
    times, lines = np.array([time for time, _ in changes]), grid.bar_lines[:-1]
    bars = np.arange(len(lines))
    is_section = is_in(bars, [0, *analysis.sections])
    phase = bars - np.maximum.accumulate(bars * is_section)
    row = np.searchsorted(times, lines + 1e-6) - 1
    is_long = joined(np.zeros(LONGEST_SPAN, bool), row[LONGEST_SPAN:] == row[:-LONGEST_SPAN])[: len(row)]
    is_cut = (is_section | (is_long & (phase % LONGEST_SPAN == 0))) & (row >= 0) & (lines - times[row] > 0.1)
    starts = distinct(joined(times, lines[is_cut]))
    rows, edges = np.searchsorted(times, starts + 1e-6) - 1, joined(grid.in_beats(starts), len(grid))
    beat = np.minimum(edges[:-1].astype(int), len(grid) - 1)
    # The song's first chord may be only a pickup's, so the first on each section's downbeat opens it.
    opens = {0, len(starts), *(np.searchsorted(starts, lines[is_section] + 0.1) - 1).tolist()}
    scales = (SCALES[analysis.chart.harmony["scale"][beat]] @ (1 << np.arange(12))).tolist()
    chords, spans = [*(chord for _, chord in changes), None], []
    for n, (own, (start, end)) in enumerate(zip(rows.tolist(), pairwise(edges.tolist()), strict=True)):
        chord, following, time = chords[own], chords[own + 1], float(starts[n])
        is_fixed = not chord or (keeps_written and bool(chord.spelling))
        spans.append(Span(time, start, end, chord, following, scales[n], n in opens, n + 1 in opens, is_fixed))
    return spans


def _plainer(span: Span, fit: MelodyFit, boldness: float) -> Chord | None:
    """The triad, unless the tune or the bass has the note that would go, or the chord's work needs it."""
    chord, following = span.chord, span.following
    if not chord or span.is_fixed:
        return chord
    intervals, motion = QUALITIES[chord.quality].intervals, following and (following.root - chord.root) % 12
    is_dominant = intervals[1] == 4 and intervals[-1] == 10
    if is_dominant and motion == 11 and boldness >= BARE and not span.scale >> chord.root & 1:
        fifth = Chord((chord.root + 6) % 12, MAJOR, (chord.root + 6) % 12)
        if fit.misfit(fifth, *span.beats) <= fit.misfit(chord, *span.beats):
            return fifth
    if intervals[:3] == QUALITIES[DIMINISHED].intervals and boldness < BARE:
        return chord._replace(tensions=())
    if is_dominant and motion in (0, 5) and boldness < BARE:
        return chord._replace(quality=DOMINANT if intervals[2] == 7 else chord.quality, tensions=())
    triads = (own for own in (MAJOR, MINOR, DIMINISHED, SUSPENDED) if QUALITIES[own].intervals == intervals[:3])
    triad = chord._replace(quality=next(triads, chord.quality), tensions=())
    top = chord.root + intervals[-1]
    is_needed = fit.weight(top, *span.beats) >= 2 * boldness * LEANED_ON
    clashes_more = fit.strong_clashes(triad, *span.beats) > fit.strong_clashes(chord, *span.beats)
    if is_needed or clashes_more or not CHORD_TONES[triad.row, chord.bass]:
        return chord._replace(tensions=())
    return triad
