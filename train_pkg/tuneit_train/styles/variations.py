"""Small changes that an arranger might make to a style, so that casting can fit it to other genres' songs."""

from dataclasses import replace

import numpy as np

from tuneit.arranger.placing import BASS_COLUMNS, CHORD_COLUMNS
from tuneit.arranger.sketch import (
    BASS_DEGREE,
    BASS_HEIGHT,
    BASS_LENGTH,
    CHORD_HIGH,
    CHORD_LENGTH,
    CHORD_LOW,
    CHORD_SIZE,
    FIFTH,
    FOUNDATION,
    LARGEST_CHORD,
    OTHER_TONE,
    PASSING,
)
from tuneit.music.arrays import (
    Sketch,
)
from tuneit.music.piano_roll import LOWEST_PITCH, STEPS_PER_BEAT
from tuneit.styles.style import FIGURE_BARS, LEVELS, Style
from tuneit_train.styles.figures import MOST_TENSION, fullness, is_playable

TRIES = 30
LOWEST_BASS, HIGHEST_CHORD = 28 - LOWEST_PITCH, 88 - LOWEST_PITCH
SIMILAR_TEMPO = 0.25  # in log tempo


def vary(style: Style, others: list[Style], rng: np.random.Generator) -> Style:
    """A playable variation, which may borrow a part from one of `others`; or the style itself if none turns up."""
    if rng.random() < 1 / len(VARIATIONS):
        return _change_tension(style, rng)
    lenders = [
        other
        for other in others
        if other.bar_beats == style.bar_beats and abs(np.log(other.tempo / style.tempo)) < SIMILAR_TEMPO
    ] or [style]
    for _ in range(TRIES):
        figures = style.figures.copy()
        VARIATIONS[rng.integers(len(VARIATIONS))](figures, lenders[rng.integers(len(lenders))].figures, rng)
        if not np.array_equal(figures, style.figures) and is_playable(figures).all() and _is_in_range(figures):
            return replace(style, figures=figures[np.argsort(fullness(figures), kind="stable")])
    return style


def _is_in_range(figures: Sketch) -> bool:
    bass, chords = figures[figures[..., BASS_LENGTH] > 0], figures[figures[..., CHORD_SIZE] > 0]
    return bool(
        bass[:, BASS_HEIGHT].min() >= LOWEST_BASS
        and chords[:, CHORD_HIGH].max() <= HIGHEST_CHORD
        and np.median(chords[:, CHORD_LOW]) > np.median(bass[:, BASS_HEIGHT])
    )


def _borrow_part(figures: Sketch, lender: Sketch, rng: np.random.Generator) -> None:
    part = (BASS_COLUMNS, CHORD_COLUMNS)[rng.integers(2)]
    figures[..., part] = lender[..., part]


def _borrow_level(figures: Sketch, lender: Sketch, rng: np.random.Generator) -> None:
    level = rng.integers(LEVELS)
    figures[level] = lender[level]


def _repeat_bar(figures: Sketch, _lender: Sketch, rng: np.random.Generator) -> None:
    bars = figures.reshape(LEVELS, FIGURE_BARS, -1, figures.shape[2])
    bars[:] = bars[:, rng.integers(FIGURE_BARS), None].copy()


def _move_bass(figures: Sketch, _lender: Sketch, rng: np.random.Generator) -> None:
    figures[figures[..., BASS_LENGTH] > 0, BASS_HEIGHT] += rng.choice([-5, 5])


def _move_chords(figures: Sketch, _lender: Sketch, rng: np.random.Generator) -> None:
    figures[figures[..., CHORD_SIZE] > 0, CHORD_LOW : CHORD_HIGH + 1] += rng.choice([-5, 5])


def _change_thickness(figures: Sketch, _lender: Sketch, rng: np.random.Generator) -> None:
    """Chords gain or lose a note. Single notes on the beat may gain one."""
    change, size = rng.choice([-1, 1]), figures[..., CHORD_SIZE]
    on_beat = np.arange(size.shape[1]) % STEPS_PER_BEAT == 0
    chosen = ((size > 1) | ((size == 1) & on_beat & (change > 0))) & (size + change <= LARGEST_CHORD)
    size[chosen] += change
    figures[chosen, CHORD_LOW] = np.minimum(figures[chosen, CHORD_LOW] - 4 * change, figures[chosen, CHORD_HIGH])


def _play_legato(figures: Sketch, _lender: Sketch, rng: np.random.Generator) -> None:
    """One part holds its notes until it strikes again."""
    for length in figures[..., rng.choice([BASS_LENGTH, CHORD_LENGTH])]:
        struck = np.flatnonzero(length)
        length[struck] = np.maximum(length[struck], np.diff(struck, append=len(length)))


def _hold_beats(figures: Sketch, _lender: Sketch, _rng: np.random.Generator) -> None:
    """What is struck on a beat sounds through it, under the notes that follow."""
    on_beats = figures[:, ::STEPS_PER_BEAT, CHORD_LENGTH]
    on_beats[on_beats > 0] = np.maximum(on_beats[on_beats > 0], STEPS_PER_BEAT)


def _change_bass_line(figures: Sketch, lender: Sketch, _rng: np.random.Generator) -> None:
    """The same rhythm, through the degrees that another bass line has at those steps."""
    both = (figures[..., BASS_LENGTH] > 0) & (lender[..., BASS_LENGTH] > 0)
    figures[both, BASS_DEGREE] = lender[both, BASS_DEGREE]


def _add_run(figures: Sketch, _lender: Sketch, rng: np.random.Generator) -> None:
    """One part leads out of a late beat in three or four quick notes, which a swung beat plays as a triplet."""
    steps, count = figures.shape[1], rng.choice([3, 4])
    first = steps - STEPS_PER_BEAT * rng.choice([1, 2, 1 + steps // STEPS_PER_BEAT // FIGURE_BARS])
    part, length = ((BASS_COLUMNS, BASS_LENGTH), (CHORD_COLUMNS, CHORD_LENGTH))[rng.integers(2)]
    for figure in figures[1:]:
        model = figure[np.flatnonzero(figure[: first + STEPS_PER_BEAT, length])[-1]].copy()
        figure[:first, length] = np.minimum(figure[:first, length], np.arange(first, 0, -1))
        for note in range(count):
            height = model[CHORD_HIGH] - 3 * (count - 1 - note)
            run = [1, OTHER_TONE if note else FOUNDATION, model[BASS_HEIGHT], 1, 1, height, height]
            figure[first + note, part] = run[part]


def _walk(figures: Sketch, _lender: Sketch, rng: np.random.Generator) -> None:
    """From some level up, the bass plays every beat and leads into each bar by step."""
    bar_beats = figures.shape[1] // FIGURE_BARS // STEPS_PER_BEAT
    degrees = [*(FOUNDATION, OTHER_TONE, FIFTH)[: bar_beats - 1], PASSING] * FIGURE_BARS
    for figure in figures[rng.integers(LEVELS - 1) :]:
        height = figure[0, BASS_HEIGHT]
        figure[:, BASS_COLUMNS] = 0
        figure[::STEPS_PER_BEAT, BASS_COLUMNS] = [(STEPS_PER_BEAT, degree, height) for degree in degrees]


def _leave_out_offbeats(figures: Sketch, _lender: Sketch, rng: np.random.Generator) -> None:
    part = (BASS_COLUMNS, CHORD_COLUMNS)[rng.integers(2)]
    figures[:, 1::2, part] = 0


def _change_tension(style: Style, rng: np.random.Generator) -> Style:
    return replace(
        style, tension=round(float(np.clip(style.tension + rng.choice([-1, 1]), -MOST_TENSION, MOST_TENSION)), 1)
    )


VARIATIONS = (
    _borrow_part,
    _borrow_level,
    _repeat_bar,
    _move_bass,
    _move_chords,
    _change_thickness,
    _play_legato,
    _hold_beats,
    _change_bass_line,
    _add_run,
    _walk,
    _leave_out_offbeats,
)
