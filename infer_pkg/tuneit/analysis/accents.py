"""What the bar and beat networks see: for each frame, the signs that a listener would count from."""

from collections.abc import Iterator

import numpy as np

from tuneit.analysis.note_graph import onset_groups
from tuneit.music.array_tools import is_in
from tuneit.music.arrays import Features, Floats, Indices, Ints, Mask, Notes, Times
from tuneit.music.general_midi import CRASHES, HATS_AND_RIDES, KICKS, SNARES, SUSTAIN
from tuneit.music.piano_roll import STEPS_PER_BEAT
from tuneit.music.skyline import highest_in_frames
from tuneit.music.song import Song, controller

LAGS = (2, 3, 4, 6, 8, 12, 16, 24, 32, 48)
HARMONY_SPANS = (2, 4, 8, 16)
LOW = 55


def frames_on_sixteenths(song: Song, origin: float) -> Features:
    """One frame a sixteenth, from `origin`, which must not be after the first note."""
    return accents(song, origin + np.arange(round((last_onset(song) - origin) * STEPS_PER_BEAT) + 2) / STEPS_PER_BEAT)


def frames_on_onsets(song: Song) -> tuple[Times, Features]:
    """One frame for each group of notes struck together, and their times."""
    starts = heard_notes(song)["start"]
    group = onset_groups(song.seconds(starts))
    times = np.bincount(group, starts) / np.bincount(group)
    return times, accents(song, times)


def heard_notes(song: Song) -> Notes:
    return song.notes.compress(song.is_pitched | song.notes["drum"])


def last_onset(song: Song) -> float:
    return float(song.notes["start"][song.is_pitched | song.notes["drum"]][-1])


def accents(song: Song, times: Times) -> Features:
    """(frames, features). Each note counts in the frame nearest to its onset."""
    count, notes, drums = len(times), song.pitched, song.notes.compress(song.notes["drum"])
    edges = (times[1:] + times[:-1]) / 2
    frame, pitch = np.searchsorted(edges, notes["start"]), notes["pitch"].astype(np.int64)
    seconds = song.seconds(notes["end"]) - song.seconds(notes["start"])
    stop = np.maximum(np.searchsorted(edges, notes["end"]), frame + 1)
    struck = np.bincount(frame, minlength=count)
    plays = struck > 0

    def most(values: Floats | Ints, rows: Indices = frame) -> Floats:
        result = np.zeros(count)
        np.maximum.at(result, rows, values.astype(float))
        return result

    def against_surroundings(values: Floats) -> Floats:
        return plays * (values - _moving_sum(values * plays, 8, 9) / np.maximum(_moving_sum(plays, 8, 9), 1))

    top, bottom = most(pitch), 128 - most(128 - pitch)
    is_top, is_bottom = pitch == top[frame], pitch == bottom[frame]
    floor = -highest_in_frames(frame, stop, -pitch, count)
    latest = np.maximum.accumulate(np.where(plays, np.arange(count), frame[0]))
    step_in = plays * np.diff(top[latest], prepend=top[latest[0]])
    gaps = np.diff(song.seconds(times), append=song.seconds(times[-1]) + 1)
    wait = np.diff(np.flatnonzero(plays), append=count)
    weight = np.sqrt(np.minimum(seconds, 2))
    popularity = np.bincount(pitch % 12, weight, 12) / weight.sum()
    late = (notes["start"] - times[frame]) * STEPS_PER_BEAT
    drum_frame = np.searchsorted(edges, drums["start"])
    columns = [
        plays,
        np.log1p(struck),
        against_surroundings(np.log1p(struck)),
        against_surroundings(most(notes["velocity"])) / 12,
        against_surroundings(np.bincount(frame, notes["velocity"], count) / np.maximum(struck, 1)) / 12,
        *(np.log1p(4 * most(seconds * among)) for among in (True, is_top, is_bottom, pitch < LOW)),
        against_surroundings(np.log(most(seconds) + 0.05)),
        np.log1p(most(stop - frame)),
        np.log1p(np.bincount(np.flatnonzero(plays), wait, count)),
        np.log1p(np.bincount(np.minimum(stop, count), minlength=count + 1)[:count]),
        against_surroundings(bottom) / 8,
        against_surroundings(top) / 8,
        plays * (bottom - 55) / 12,
        plays & (bottom <= floor),
        np.tanh(step_in / 5),
        np.minimum(np.abs(step_in), 8) / 4,
        plays * 6 * popularity[top.astype(int) % 12],
        plays * 6 * popularity[bottom.astype(int) % 12],
        plays & (bottom % 12 == bottom[latest[-1]] % 12),
        3 * np.bincount(frame, late, count) / np.maximum(struck, 1),
        np.log(gaps + 0.02) + 1.7,
        np.clip(2 * np.diff(np.log(gaps + 0.02), prepend=0), -3, 3),
        _pedal_lifts(song, edges),
        *(
            most(drums["velocity"] * is_in(drums["pitch"], kind), drum_frame) / 80
            for kind in (KICKS, SNARES, HATS_AND_RIDES, CRASHES)
        ),
        *_novelty(np.bincount(frame * 12 + pitch % 12, weight, count * 12)),
        *_novelty(np.bincount(frame * 12 + pitch % 12, weight * is_bottom * (pitch < LOW + 7), count * 12)),
        *(
            _same(values, lag)
            for lag in LAGS
            for values in (top * plays, plays * (1 + np.minimum(struck, 3) + 8 * (bottom < LOW)))
        ),
    ]
    return np.array(columns, np.float32).T


def _moving_sum(values: Floats | Mask, back: int, ahead: int) -> Floats:
    """Of rows i - back up to, but not with, i + ahead."""
    total, rows = np.cumsum(values, axis=0, dtype=float), np.arange(len(values))
    total = np.concatenate([np.zeros_like(total[:1]), total])
    return total[np.minimum(rows + ahead, len(values))] - total[np.maximum(rows - back, 0)]


def _novelty(weights: Floats | Ints) -> Iterator[Floats]:
    """How much the pitch classes from each frame on differ from those before it."""
    reach = HARMONY_SPANS[-1]
    totals = np.cumsum(np.pad(weights.reshape(-1, 12).T, ((0, 0), (reach + 1, reach))), axis=1, dtype=float)
    for span in HARMONY_SPANS:
        window = totals[:, reach - span : reach + span + len(weights) // 12]
        sums = np.sqrt(np.maximum(window[:, span:] - window[:, :-span], 0), dtype=np.float32)
        sums /= np.linalg.norm(sums, axis=0) + 1e-3
        yield np.square(sums[:, span:] - sums[:, :-span]).sum(axis=0)


def _same(values: Floats, lag: int) -> Floats:
    """Whether a frame repeats the one `lag` before, and the one `lag` after."""
    result, repeats = np.zeros(len(values)), (values[lag:] == values[:-lag]) & (values[lag:] > 0)
    result[lag:] += repeats
    result[:-lag] += repeats
    return result / 2


def _pedal_lifts(song: Song, edges: Times) -> Mask:
    pedal = controller(song.controls, SUSTAIN)
    lifts = pedal["time"][np.diff((pedal["data2"] >= 64).astype(int), prepend=0) < 0]
    return np.bincount(np.searchsorted(edges, lifts), minlength=len(edges) + 1) > 0
