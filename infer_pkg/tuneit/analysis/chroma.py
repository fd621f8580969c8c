"""What the chord network sees: for each eighth note, how each pitch class sounds."""

import numpy as np

from tuneit.music.array_tools import joined
from tuneit.music.arrays import Chroma, Features, Floats, Indices, Mask, Notes, Pitches, Times
from tuneit.music.grid import Grid
from tuneit.music.skyline import highest_in_frames

PASSAGE_FRAMES = 65
REGISTERS = (48, 60, 72)
SOUNDING_WITH_PEDAL = 2  # its place among the features


def eighths(grid: Grid) -> tuple[Times, Indices]:
    """The times of each beat's two or three eighths and of the end, and the beat of each."""
    counts = np.where(grid.compound, 3, 2)
    beat = np.repeat(np.arange(len(grid)), counts)
    place = beat + (np.arange(len(beat)) - (np.cumsum(counts) - counts)[beat]) / counts[beat]
    return joined(np.interp(place, np.arange(len(grid.times)), grid.times), grid.times[-1]), beat


def time_in_frames(start: Floats, end: Floats, columns: Indices, frames: int, width: int = 12) -> Chroma:
    """(frames, width): for how much of each frame each column sounds. Times are in frames."""
    times = np.minimum(np.concatenate([start, end]), frames)
    whole, signs = times.astype(int), np.repeat([1.0, -1.0], len(start))
    cells, late = whole * width + np.tile(columns, 2), signs * (times - whole)
    changes = np.bincount(joined(cells, cells + width), joined(signs - late, late), (frames + 2) * width)
    sounding = np.cumsum(changes.reshape(-1, width)[:frames], axis=0).astype(np.float32)
    return sounding * (sounding > 1e-6)


def chord_features(notes: Notes, grid: Grid) -> Features:
    """(eighths, 12, features)."""
    times, beat = eighths(grid)
    count, pitch = len(beat), notes["pitch"].astype(np.int64)
    start, end, held = (np.interp(notes[edge], times, np.arange(count + 1)) for edge in ("start", "end", "held"))
    # A note that is played a little early belongs to the next frame, and a short one still names its chord.
    frame, classes = np.minimum(start + 0.2, count - 1).astype(int), pitch % 12
    start = np.maximum(start, frame)
    end = np.maximum(end, np.minimum(start + 0.4, frame + 1))
    stop = np.maximum(np.ceil(end - 0.3).astype(int), frame + 1)
    floor, ceiling = -highest_in_frames(frame, stop, -pitch, count), highest_in_frames(frame, stop, pitch, count)
    deep = -highest_in_frames(frame - 1, np.maximum(stop, frame + 4), -pitch, count)

    def sounding(among: Mask | slice, until: Floats) -> Chroma:
        return np.sqrt(time_in_frames(start[among], until[among], classes[among], count))

    def struck(weight: Floats | Mask | None = None) -> Chroma:
        return np.sqrt(np.bincount(frame * 12 + classes, weight, count * 12).reshape(count, 12))

    def marked(pitches: Pitches) -> Mask:
        return np.eye(13, 12, dtype=bool).take(np.where(np.abs(pitches) < 128, pitches % 12, 12), axis=0)

    def to_peak(chroma: Chroma) -> Chroma:
        # numpy takes a maximum over a short last axis slowly.
        return chroma / np.maximum(np.moveaxis(chroma, -1, 0).copy().max(axis=0), 1)[..., None]

    register = np.searchsorted(REGISTERS, pitch, "right")
    by_register = time_in_frames(start, end, 12 * register + classes, count, 48).reshape(count, 4, 12).swapaxes(0, 1)
    whole = np.sqrt(by_register.sum(axis=0))
    totals = np.cumsum(np.pad(to_peak(whole), ((PASSAGE_FRAMES // 2 + 1, PASSAGE_FRAMES // 2), (0, 0))), axis=0)
    on_beat = np.diff(beat, prepend=-1) > 0
    position, bar_beats, voices = grid.position[beat], grid.bar_beats[beat], (whole > 0.5).sum(axis=1)
    by_class = [
        to_peak(whole),
        np.minimum(whole, 1),
        to_peak(sounding(slice(None), np.clip(held, end, end + 4))),
        *to_peak(np.sqrt(by_register)),
        to_peak(sounding(pitch < ceiling[frame], end)),
        to_peak(struck()),
        np.minimum(struck(start - frame < 0.2), 1),
        to_peak(struck(np.minimum(end - start, 8) / 4)),
        np.minimum(struck(pitch <= floor[frame]), 1),
        marked(floor),
        marked(deep),
        marked(ceiling),
        to_peak(totals[PASSAGE_FRAMES:] - totals[:-PASSAGE_FRAMES]),
        to_peak(totals[-1]),
        marked(deep[frame[-1:]]),
    ]
    by_frame = [
        on_beat,
        on_beat & (position == 0),
        on_beat & (2 * position == bar_beats),
        grid.compound[beat],
        bar_beats % 3 == 0,
        np.minimum(bar_beats, 6) / 4,
        np.minimum(voices, 6) / 3,
        np.mean(voices > 2),
        np.where(floor < 128, floor - 48, 0) / 18,
        np.where(floor < 128, floor - deep, 0) / 12,
    ]
    planes = np.empty((len(by_class) + len(by_frame), count, 12), np.float32)
    for plane, values in zip(planes, [*by_class, *(np.reshape(values, (-1, 1)) for values in by_frame)], strict=True):
        plane[:] = values
    # Left as a view, since transposing a window at a time stays in the cache.
    return planes.transpose(1, 2, 0)
