"""Chooses a genre's figure book from all its candidates, in rounds of ever longer auditions."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from tqdm import tqdm

from tuneit.analysis.chart import analyse
from tuneit.arrange.generators import SheetGenerator
from tuneit.arrange.styles import Style
from tuneit.classifier import Classifier
from tuneit_train.data.dataset import Dataset
from tuneit_train.style.audition import Profile, audition, profile
from tuneit_train.style.weighing import weigh

FINALISTS = 60
NARROWING = 4  # each round keeps one style in this many
SHORTEST_AUDITION = 8
PROFILE_PHRASES = 4000
RARELY = 0.001  # the weight of a style for a source genre whose final round it missed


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
    sources, target = [other for other in reals if other != genre], critic.genres.index(genre) if critic else None
    weights: dict[int, dict[str, float]] = defaultdict(lambda: dict.fromkeys(sources, RARELY))
    for source in tqdm(sources, f"auditions for {genre}", unit="genre", disable=None):
        songs = [analyse(song) for song in data.songs(source, "train", excerpts)]
        rows = np.arange(len(candidates))
        while True:
            length = max(excerpts * FINALISTS // len(rows), SHORTEST_AUDITION)
            trials = audition([candidates[row] for row in rows], generator, songs, length, critic)
            found = weigh(trials, reals[genre], reals[source], target)
            if len(rows) <= FINALISTS:
                break
            rows = rows[np.argsort(-found)[: max(len(rows) // NARROWING, FINALISTS)]]
        for row, weight in zip(rows.tolist(), found.tolist(), strict=True):
            weights[row][source] = max(round(weight, 3), RARELY)
    return [replace(candidates[row], weights=weights[row]) for row in sorted(weights)]
