"""Finds a song's bars, by checking the file's own against its notes."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from tuneit.analysis.accents import frames_on_sixteenths, heard_notes, last_onset
from tuneit.analysis.beats import grid_offset, is_free_time, track_beats
from tuneit.analysis.markers import marked_chords
from tuneit.analysis.networks import Networks, frame_scores, log_softmax
from tuneit.music.array_tools import distinct, joined
from tuneit.music.arrays import Indices, Scores, StepNotes
from tuneit.music.grid import Grid, Metre, Signatures, beat_lengths, main_metre, metre_of, metres, written_grid
from tuneit.music.piano_roll import STEPS_PER_BEAT, step_notes
from tuneit.music.skyline import near
from tuneit.music.song import Song
from tuneit.music.viterbi import viterbi

METRES = ((2, 4), (3, 4), (4, 4), (5, 4), (6, 4), (3, 8), (6, 8), (9, 8), (12, 8))
HEARD_AS = {(2, 2): (4, 4), (3, 2): (6, 4)}
FEWEST_BARS = 4
MARKED_BARS = 0.75
EXCERPT = 48  # quarter notes

# In log-probability a sixteenth.
LEAST_LIKELY, FOR_NO_SIGNATURE = -7.0, 0.1
FOR_OWN_METRE, FOR_REGROUPING, FOR_OWN_BAR_LINES, FOR_NO_PICKUP = 4.0, 10.0, 4.0, 2.5
DEFAULT_TRUST = 0.1  # in a signature that the sequencer may have written by default
DOUBT = 30  # sixteenths that a song must repay beyond its own, so that a short one needs more evidence
# In log-probability.
ODD_BAR = 45.0
TRACKED_ODD_BAR = 8.0


def sixteenths_in(metre: Metre) -> int:
    return 16 * metre[0] // metre[1]


# What the network says of each sixteenth.
BAR_STATES = [(metre, place) for metre in METRES for place in range(sixteenths_in(metre))]
FIRST_STATE = {metre: BAR_STATES.index((metre, 0)) for metre in METRES}


@dataclass(frozen=True, eq=False)
class Bars:
    grid: Grid
    metre: Metre  # the main one
    signatures: Signatures | None = None  # those that overrule the file's own


def find_bars(song: Song, networks: Networks, metre: Metre | None = None, pickup: float | None = None) -> Bars:
    """A user may give the metre, and the quarter notes from the first note to the first bar line."""
    if is_free_time(song):
        return _tracked_bars(song, networks, metre, pickup)
    own, offset, first_note = metres(song), grid_offset(song), float(song.pitched["start"][0])
    written = main_metre(own, last_onset(song) + 1)
    offset = (offset + 1 / 8) % (1 / 4) - 1 / 8
    if pickup is not None or (metre and HEARD_AS.get(metre, metre) not in METRES):
        metre, downbeat = metre or written, round(4 * (first_note - offset)) / 4 + offset + (pickup or 0)
        signatures = _from_the_start({downbeat: metre})
    else:
        signatures = _heard_signatures(song, networks, offset, written, metre)
    metre = main_metre(signatures, last_onset(song) + 1)
    # Music that only lags its grid needs no new signature.
    is_own = len(own) == len(signatures) and all(
        a == b and abs(time - ours) <= abs(offset) + 1e-6
        for (time, a), (ours, b) in zip(own.items(), signatures.items(), strict=True)
    )
    return Bars(written_grid(song, signatures), metre, None if is_own else signatures)


def heard_sixteenths(song: Song, networks: Networks) -> StepNotes:
    """The pitched notes on the sixteenths that a listener would count."""
    edges = song.pitched["start"], song.pitched["end"]
    if is_free_time(song):
        grid = _tracked_bars(song, networks, None, None).grid
        start, end = (grid.in_beats(edge) + grid.position[0] for edge in edges)
    else:
        start, end = (np.maximum(edge - grid_offset(song), 0) for edge in edges)
    return step_notes(start * STEPS_PER_BEAT, end * STEPS_PER_BEAT, song.pitched["pitch"])


def _heard_signatures(
    song: Song, networks: Networks, offset: float, written: Metre, wanted: Metre | None
) -> Signatures:
    """The file's own, moved by `offset`, unless the notes clearly say otherwise."""
    own, like = metres(song), HEARD_AS.get(written, written)
    as_written = {time + offset: metre for time, metre in own.items()}
    # Sequencers write 1/4 when they do not know.
    is_stated = bool(song.events_of("time_signature")) and written[0] > 1
    is_deliberate = (
        is_stated and (len(set(own.values())) > 1 or like not in METRES or like == (5, 4)) and abs(offset) < 0.06
    )
    is_short = 4 * (last_onset(song) - song.pitched["start"][0]) < (FEWEST_BARS - 1) * max(sixteenths_in(written), 12)
    if not wanted and (is_deliberate or is_short or (is_stated and _has_symbols_on_bar_lines(song))):
        return as_written
    own_phase = round(4 * list(own)[-1]) % sixteenths_in(like) if like in METRES and not wanted else None
    # Whoever left a rest before the first note was probably thinking of the bar lines.
    margin = (
        FOR_NO_SIGNATURE
        if not is_stated or offset
        else FOR_OWN_BAR_LINES
        if song.notes["start"][0] > 1 / 8
        else FOR_NO_PICKUP
    )
    # Most files are right, and an excerpt shows that for a fraction of the work.
    if own_phase is not None and margin > FOR_NO_SIGNATURE and (excerpt := _excerpt(song)):
        own_fit = _by_phase(*_listen(excerpt, networks, offset), like)[:, own_phase]
        if own_fit.mean() > -margin:
            return as_written
    scores, frames = _listen(song, networks, offset)

    by_metre = np.log(np.add.reduceat(np.exp(scores), list(FIRST_STATE.values()), axis=1) + 1e-3).mean(axis=0)
    trust = 0.0 if not is_stated else DEFAULT_TRUST if offset or written == (4, 4) else 1.0
    heard = METRES[(by_metre + [trust * _preference(like, metre) for metre in METRES]).argmax()]
    heard = HEARD_AS.get(wanted, wanted) if wanted else heard
    downbeats, fit = _downbeats(_by_phase(scores, frames, heard), frames, heard)
    if own_phase is not None:
        margin = FOR_OWN_BAR_LINES if heard != like and margin > FOR_NO_SIGNATURE else margin
        if fit < _by_phase(scores, frames, like)[:, own_phase].sum() + margin * (len(frames) + DOUBT):
            return as_written
    metre = wanted or (written if heard == like else heard)
    bars = [metre_of(length / 4, metre[1]) for length in np.diff(downbeats).tolist()]
    bars = [metre, *bars[1:], metre]
    # An odd bar needs its own signature, and so does the bar after it.
    changes = [
        n
        for n, bar in enumerate(bars)
        if not n or bar != bars[n - 1] or downbeats[n] - downbeats[n - 1] != sixteenths_in(bar)
    ]
    return _from_the_start({offset + downbeats[n] / 4: bars[n] for n in changes})


def _has_symbols_on_bar_lines(song: Song) -> bool:
    """A lead sheet starts most of its bars with a chord symbol, and whoever wrote those knew where the bars were."""
    times = np.array([time for time, _ in marked_chords(song)[0]])
    if len(times) < FEWEST_BARS:
        return False
    lines = written_grid(song).bar_lines
    lines = lines[(lines > times[0] - 1) & (lines < times[-1] + 1)]
    is_marked = near(lines, times, 1 / 8)
    # With a symbol on every beat, any bar lines would have one.
    return bool(is_marked.sum() > max(MARKED_BARS * len(lines), len(times) / 2))


def _excerpt(song: Song) -> Song | None:
    """From the middle of a song that is much longer."""
    starts, middle = song.notes["start"], song.pitched["start"][len(song.pitched) // 2]
    first, stop = np.searchsorted(starts, [middle - EXCERPT / 2, middle + EXCERPT / 2])
    return replace(song, notes=song.notes[first:stop]) if starts[-1] - starts[0] > 2 * EXCERPT else None


def _listen(song: Song, networks: Networks, offset: float) -> tuple[Scores, Indices]:
    """Log-probabilities of BAR_STATES from the first note on, and which of the file's sixteenths each row is."""
    first = int(np.floor(4 * (heard_notes(song)["start"][0] - offset) + 0.5))
    scores = log_softmax(frame_scores(networks, "bars", frames_on_sixteenths(song, offset + first / 4)))
    return scores, first + np.arange(len(scores))


def _preference(written: Metre, metre: Metre) -> float:
    """For the written metre, and most of all against one that only regroups, joins or halves its bars."""
    shorter, longer = sorted(map(sixteenths_in, (written, metre)))
    return FOR_OWN_METRE if metre == written else -FOR_REGROUPING if longer % shorter == 0 else 0


def _by_phase(scores: Scores, frames: Indices, metre: Metre) -> Scores:
    """(frames, phases): how well each frame fits bars that start on that sixteenth of the file."""
    length = sixteenths_in(metre)
    states = FIRST_STATE[metre] + (frames[:, None] - np.arange(length)) % length
    return np.maximum(np.take_along_axis(scores, states, axis=1), LEAST_LIKELY)


def _downbeats(fit: Scores, frames: Indices, metre: Metre) -> tuple[Indices, float]:
    """Bar lines, which may shift by whole beats, and their score."""
    length, beat = fit.shape[1], 6 if metre[1] == 8 and metre[0] > 3 else 16 // metre[1]
    first = int(np.exp(fit).sum(axis=0).reshape(-1, beat).sum(axis=0).argmax())
    by_beat = np.add.reduceat(fit[:, first::beat], np.arange(0, len(fit), beat))
    path = viterbi(by_beat, ODD_BAR)
    score = by_beat[np.arange(len(path)), path].sum() - ODD_BAR * np.count_nonzero(np.diff(path))
    phases = np.repeat(first + beat * path, beat)[: len(frames)]
    before = frames[0] - 1 - (frames[0] - 1 - phases[0]) % length
    found = joined(before, frames[(frames - phases) % length == 0])
    # A bar that came out too long is a whole one and a short one.
    return distinct(joined(found, found[:-1][np.diff(found) > length] + length)), float(score)


def _from_the_start(signatures: Signatures) -> Signatures:
    """Takes the first signature back by whole bars to the start of the file, or just before it."""
    (time, metre), *rest = signatures.items()
    length = 4 * metre[0] / metre[1]
    return dict([(time - length * float(np.ceil((time - 1 / 8) / length)), metre), *rest])


@lru_cache(maxsize=2)  # the analysis and the classifier both ask; a comparison has two songs
def _tracked_bars(song: Song, networks: Networks, metre: Metre | None, pickup: float | None) -> Bars:
    times, odds = track_beats(song, networks)
    beats = np.arange(len(odds))

    def counted(length: int) -> tuple[float, int, Indices]:
        fit = odds[:, None] * ((beats[:, None] - np.arange(length)) % length == 0)
        phase = viterbi(fit, TRACKED_ODD_BAR)
        if pickup is not None and metre:
            phase[:] = np.ceil(pickup / beat_lengths(*metre)[0]) % length
        return (
            fit[beats, phase].sum() - TRACKED_ODD_BAR * np.count_nonzero(np.diff(phase)),
            length,
            (beats - phase) % length,
        )

    _, length, position = max(map(counted, [len(beat_lengths(*metre))] if metre else (4, 3, 2)), key=lambda one: one[0])
    is_compound = np.full(len(beats), bool(metre) and beat_lengths(*metre or (4, 4))[0] == 1.5)
    return Bars(Grid(times, position, np.full(len(beats), length), is_compound, True), metre or (length, 4))
