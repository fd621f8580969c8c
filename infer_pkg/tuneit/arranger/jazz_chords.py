"""Sevenths, ninths and approach chords, as jazz charts use them and as far as the tune allows."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from math import log
from typing import NamedTuple

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.arranger.melody_fit import MelodyFit, strong_beats
from tuneit.arranger.progressions import context, counted, on_root
from tuneit.music.array_tools import joined
from tuneit.music.chords import (
    DIMINISHED_SEVENTH,
    DOMINANT,
    HALF_DIMINISHED,
    MAJOR_SEVENTH,
    MINOR_SEVENTH,
    MINOR_SIXTH,
    QUALITIES,
    SIXTH,
    TENSIONS,
    Chord,
)

NEW_ROOTS = 0.4  # the share of the beats that may get another root, at the boldest; it goes as the square
# In log-probability.
MISFIT_COST, CHROMATIC_COST, FOR_TWO_FIVE, FOR_SEVENTH, FOR_TENSION = 1.6, 1.05, 1.2, 1.2, 1.0
RAREST, LEAST_WORTH = 0.02, -4.0
WORSE_FIT = 0.25  # the misfit a beat that a new chord may add
RUB = 0.5  # the weight of the tune's notes a semitone from a tension that rules it out
GRAZED = 0.05  # the weight of a note that only overlaps from next door
SLOW_BEAT = 0.7  # seconds; a chord may last just one such beat
# From the first boldness ii and V get ninths. From the second every chord does, and neighbours may both change.
MODERATE, BOLD = 0.4, 0.75


class Span(NamedTuple):
    time: float
    start: float  # in beats
    end: float
    chord: Chord | None
    following: Chord | None  # the next that differs
    scale: int  # a bit for each pitch class
    opens_section: bool
    closes_section: bool
    is_fixed: bool

    @property
    def beats(self) -> tuple[float, float]:
        return self.start, self.end


Placed = list[tuple[float, Chord | None]]  # with their first beats


class Substitution(NamedTuple):
    worth: float
    row: int  # of its span
    chords: Placed
    new_beats: float  # that get another root


def jazz_chords(spans: list[Span], fit: MelodyFit, analysis: Analysis, boldness: float) -> Placed:
    """The best substitutions are made first, until enough roots have changed."""
    spans = [span._replace(chord=_coloured(span, fit, analysis.key.tonic, boldness)) for span in spans]
    grid = analysis.grid
    is_slow = (analysis.chart.beats["seconds"] >= SLOW_BEAT) & (grid.bar_beats != 3)
    may_change = joined(strong_beats(grid) | is_slow, True).tolist()
    offers = [offer for row in range(len(spans) - 1) for offer in _offers(spans, row, may_change, fit, boldness)]
    room = NEW_ROOTS * boldness**2 * sum(span.end - span.start for span in spans if span.chord)
    chosen: dict[int, Placed] = {}
    # Of equal offers the later go first, so that a repeat is the richer.
    for offer in sorted(offers, key=lambda offer: (-round(offer.worth, 2), -offer.row)):
        # An approach must arrive on the chord that it was aimed at.
        moves_target = offer.chords[0][1] != spans[offer.row].chord and offer.row - 1 in chosen
        has_lost_target = offer.row + 1 in chosen and chosen[offer.row + 1][0][1] != spans[offer.row + 1].chord
        is_crowded = boldness < BOLD and chosen.keys() & {offer.row - 1, offer.row + 1}
        if offer.new_beats <= room and not (offer.row in chosen or moves_target or has_lost_target or is_crowded):
            chosen[offer.row] = offer.chords
            room -= offer.new_beats
    return [placed for row, span in enumerate(spans) for placed in chosen.get(row, [(span.start, span.chord)])]


@lru_cache(maxsize=4096)
def _tones(chord: Chord) -> int:
    """Without the bass, which would let F/Ab pass for F minor."""
    return sum(1 << pitch_class for pitch_class in chord._replace(bass=chord.root).pitch_classes)


def _coloured(span: Span, fit: MelodyFit, tonic: int, boldness: float) -> Chord | None:
    chord = span.chord
    if not chord or span.is_fixed or chord.tensions:
        return chord
    start, end = span.beats
    choices = [
        (score - MISFIT_COST * fit.misfit(choice, start, end) / max((end - start) / 4, 1), choice)
        for choice, score in _qualities(chord, span.following or chord, span.scale, boldness)
        # With a minor seventh, the tonic would cease to be home.
        if not (chord.root == tonic and choice.quality == DOMINANT != chord.quality)
    ]
    fitting = (
        choice
        for _, choice in sorted(choices, reverse=True)
        if not _fights_tune(choice, chord, fit, start, end) and not _rubs(choice, span, fit)
    )
    return _with_ninth(next(fitting, chord), span, fit, boldness)


@lru_cache(maxsize=4096)
def _qualities(chord: Chord, following: Chord, scale: int, boldness: float) -> list[tuple[Chord, float]]:
    """The chords that add notes of the scale to this one, with their log-probabilities and what boldness adds."""
    core = _tones(chord._replace(quality=0) if chord.quality == SIXTH else chord)
    shares = {chord: RAREST}
    for (own,), share in counted("qualities", context(chord, following)):
        choice = chord._replace(quality=own.quality, tensions=own.tensions)
        is_dorian = own.quality == MINOR_SIXTH != chord.quality
        if not core & ~_tones(choice) and not _tones(choice) & ~(scale | _tones(chord)) and not is_dorian:
            shares[choice] = share
    # Where the charts have too few examples, any seventh of the scale will do.
    for quality in (DOMINANT, MAJOR_SEVENTH, MINOR_SEVENTH, HALF_DIMINISHED):
        choice = chord._replace(quality=quality)
        if not core & ~_tones(choice) and not _tones(choice) & ~(scale | core):
            shares.setdefault(choice, RAREST)
    for_seventh, for_tension = FOR_SEVENTH * (4 * boldness - 1), FOR_TENSION * (2 * boldness - 1)
    # The dominant of a minor chord stays one, whatever chromatic notes have crept into the scale.
    leads_to_minor = context(chord, following) == "major 5 minor"
    return [
        (choice, log(share) + for_seventh * choice.has_seventh + for_tension * bool(choice.tensions))
        for choice, share in shares.items()
        if not leads_to_minor or choice.quality in (chord.quality, DOMINANT)
    ]


def _fights_tune(new: Chord, old: Chord, fit: MelodyFit, start: float, end: float) -> bool:
    """Whether it clashes on more strong beats, or adds a third or a seventh while the tune has the other one."""
    if fit.strong_clashes(new, start, end) > fit.strong_clashes(old, start, end):
        return True
    added = _tones(new) & ~_tones(old)
    return any(
        added >> (new.root + degree) % 12 & 1 and fit.weight(new.root + other, start, end) > GRAZED
        for degree, other in ((3, 4), (4, 3), (10, 11), (11, 10))
    )


def _rubs(chord: Chord, span: Span, fit: MelodyFit) -> bool:
    if not chord.tensions:
        return False
    beside = (chord.root + TENSIONS[tension] + step for tension in chord.tensions for step in (-1, 1))
    return sum(fit.weight(pitch, *span.beats) for pitch in beside) >= RUB


def _with_ninth(chord: Chord, span: Span, fit: MelodyFit, boldness: float) -> Chord:
    """Charts leave most ninths to the player, so they cannot be counted."""
    if (
        chord.tensions
        or chord.quality not in (DOMINANT, MAJOR_SEVENTH, MINOR_SEVENTH, SIXTH)
        or chord.bass != chord.root
    ):
        return chord
    ninth = chord._replace(tensions=("9",))
    leads_on = chord.quality in (DOMINANT, MINOR_SEVENTH) and (span.following or chord).root == (chord.root + 5) % 12
    is_wanted = boldness >= (MODERATE if leads_on or not span.following else BOLD)
    return ninth if is_wanted and span.scale >> (chord.root + 2) % 12 & 1 and not _rubs(ninth, span, fit) else chord


def _offers(
    spans: list[Span], row: int, may_change: list[bool], fit: MelodyFit, boldness: float
) -> Iterator[Substitution]:
    span, target = spans[row], spans[row + 1].chord
    chord, before = span.chord, spans[row - 1].chord if row else None
    cuts = [beat for beat in range(int(span.start + 1.6), int(span.end + 0.4)) if may_change[beat]]
    # An inversion is part of a bass line, which new roots would break.
    if not chord or not target or span.is_fixed or not cuts or chord.bass != chord.root:
        return
    middle = min(cuts, key=lambda beat: abs(2 * beat - span.start - span.end - 0.5))
    ways: list[tuple[float, list[float], tuple[Chord, ...]]] = []
    resolves = chord.quality == DOMINANT and (span.following or chord).root != (chord.root + 7) % 12
    if resolves and before and not span.opens_section:
        ways += [(score, [span.start, middle], (two, chord)) for two, score in _twos(before, chord, span.scale)]
    if not span.closes_section and target.bass == target.root:
        later = [beat for beat in cuts if beat > middle]
        last_quarter = later[len(later) // 2] if later else middle
        for chords, score in _approaches(chord, target, span.scale):
            if len(chords) == 1:
                ways += [(score, [span.start, cut], (chord, *chords)) for cut in sorted({middle, last_quarter})]
            elif later:
                ways.append((score, [span.start, middle, last_quarter], (chord, *chords)))
    for score, starts, chords in ways:
        stretches = zip(chords, starts, [*starts[1:], span.end], strict=True)
        added = [(new, start, end) for new, start, end in stretches if new != chord]
        if any(_fights_tune(new, chord, fit, start, end) for new, start, end in added):
            continue
        worse = [(fit.misfit(new, a, b) - fit.misfit(chord, a, b)) / (b - a) for new, a, b in added]
        two_fives = sum(is_two_five(*pair) for pair in pairwise([*chords, target]))
        chromatic = sum((_tones(new) & ~span.scale).bit_count() for new, _, _ in added)
        worth = score + FOR_TWO_FIVE * two_fives - 2 * MISFIT_COST * sum(worse)
        worth -= CHROMATIC_COST * (1 - boldness) * chromatic
        if max(worse, default=np.inf) <= WORSE_FIT and worth > LEAST_WORTH:
            new_beats = sum(end - start for new, start, end in added if new.root != chord.root)
            yield Substitution(worth, row, list(zip(starts, chords, strict=True)), new_beats)


def is_two_five(chord: Chord, following: Chord) -> bool:
    is_dominant = QUALITIES[following.quality].intervals[1] > 3 and QUALITIES[following.quality].intervals[-1] == 10
    return chord.quality in (MINOR_SEVENTH, HALF_DIMINISHED) and is_dominant and (following.root - chord.root) % 12 == 5


@lru_cache(maxsize=4096)
def _twos(before: Chord, dominant: Chord, scale: int) -> list[tuple[Chord, float]]:
    """The ii that can take the first half of a dominant, unless it has just been played."""
    root = (dominant.root + 7) % 12
    if before.root in (root, dominant.root):
        return []
    shares = {
        on_root(own[-1], before.root): share for own, share in counted("approaches", context(before, dominant))[::-1]
    }
    twos = [Chord(root, quality, root) for quality in (MINOR_SEVENTH, HALF_DIMINISHED)]
    fitting = min(twos, key=lambda two: (_tones(two) & ~scale).bit_count())
    return [(fitting, log(max(shares.get(fitting, 0), 5 * RAREST)))]


@lru_cache(maxsize=4096)
def _approaches(chord: Chord, target: Chord, scale: int) -> list[tuple[tuple[Chord, ...], float]]:
    """Of the chords that charts put between these two, those that lead on into the second."""
    found = []
    for own, share in counted("approaches", context(chord, target)):
        chords = tuple(on_root(one, chord.root) for one in own)
        # A dominant must not be robbed of its third just before it resolves.
        is_weakened = chord.quality == DOMINANT and chords[-1].quality != DOMINANT and target.root != chord.root
        if (
            not is_weakened
            and chords[0].row != chord.row
            and all(_leads_to(*pair, scale) for pair in pairwise([*chords, target]))
        ):
            found.append((chords, log(share)))
    return found


def _leads_to(chord: Chord, target: Chord, scale: int) -> bool:
    motion = (target.root - chord.root) % 12
    if chord.quality == DOMINANT:
        return motion in (5, 11)  # a secondary dominant, or its tritone substitute
    if chord.quality == DIMINISHED_SEVENTH:
        return motion == 1
    is_diatonic = not _tones(chord) & ~scale
    return is_two_five(chord, target) or (motion == 5 and is_diatonic and chord.quality == MINOR_SEVENTH)
