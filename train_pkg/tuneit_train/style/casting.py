"""Chooses a genre's figure book from all its candidates, in rounds of ever longer auditions."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from tqdm import tqdm

from tuneit.analysis.chart import Analysis, analyse
from tuneit.arrange.generators import SheetGenerator
from tuneit.arrange.styles import Style, is_in_three, occasion
from tuneit.classifier import Classifier
from tuneit.song import Array
from tuneit_train.data.dataset import Dataset
from tuneit_train.style.audition import Profile, audition, profile
from tuneit_train.style.weighing import weigh

FINALISTS = {False: 48, True: 16}  # by whether the songs are in three
MOST_WALTZES = 150
NARROWING = 4  # each round keeps one style in this many
SHORTEST_AUDITION = 8
PROFILE_PHRASES = 4000


def real_profile(data: Dataset, genre: str, critic: Classifier | None) -> Profile:
    cut = np.concatenate([data.phrases(entry) for entry in data.entries(genre, "validation")])
    return profile(np.random.default_rng(0).permutation(cut)[:PROFILE_PHRASES], critic)


def cast_styles(
    candidates: list[Style],
    generator: SheetGenerator,
    genre: str,
    data: Dataset,
    reals: dict[str, Profile],
    critic: Classifier | None,
    excerpts: int,
) -> list[Style]:
    """The styles worth keeping, weighted for each other genre of `reals`. The final round hears `excerpts` songs."""
    target = critic.genres.index(genre) if critic else None
    is_waltz = np.array([style.bar_beats == 3 for style in candidates])
    weights: dict[int, dict[str, float]] = defaultdict(dict)

    def compete(rows: Array, source: str, in_three: bool) -> Array:
        """Record the finalists' weights, and return them, most used first."""
        songs, finalists = _songs(data, source, in_three, excerpts // (1 + in_three)), FINALISTS[in_three]
        while songs:
            length = max(len(songs) * finalists // len(rows), SHORTEST_AUDITION)
            trials = audition([candidates[row] for row in rows], generator, songs, length, critic)
            found, use = weigh(trials, reals[genre], reals[source], target)
            if len(rows) <= finalists:
                for row, weight in zip(rows.tolist(), found.tolist(), strict=True):
                    weights[row][occasion(source, in_three)] = float(f"{weight:.3g}")
                return rows[np.argsort(-use)]
            rows = rows[np.argsort(-use)[: max(len(rows) // NARROWING, finalists)]]
        return rows[:0]

    for source in tqdm([other for other in reals if other != genre], f"auditions for {genre}", disable=None):
        in_four = compete(np.flatnonzero(~is_waltz | is_waltz.all()), source, in_three=False)
        # Some genres have few waltzes, so the best of the other styles compete for songs in three as well.
        for_three = np.union1d(np.flatnonzero(is_waltz)[:MOST_WALTZES], in_four[: FINALISTS[True]])
        compete(for_three if len(for_three) else np.arange(len(candidates)), source, in_three=True)
    return [replace(candidates[row], weights=weights[row]) for row in sorted(weights)]


def _songs(data: Dataset, genre: str, in_three: bool, count: int) -> list[Analysis]:
    songs: list[Analysis] = []
    for entry in data.entries(genre, "train", 20 * count):
        if len(songs) < count and (chart := data.chart(entry)) and is_in_three(chart) == in_three:
            songs.append(analyse(data.song(entry)))
    return songs
