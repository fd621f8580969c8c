"""Chooses a genre's figure book: heats narrow the candidates, then the finalists are varied and weighted."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np
from tqdm import trange

from tuneit.analysis.analyse import Analysis, analyse
from tuneit.arranger.generators import SheetGenerator
from tuneit.music.arrays import Floats
from tuneit.runtime.classifier import Classifier
from tuneit.runtime.model import shipped_model
from tuneit.styles.style import Style, is_in_three, occasion
from tuneit_train.data.dataset import Dataset
from tuneit_train.styles.audition import Profile, audition, profile
from tuneit_train.styles.variations import vary
from tuneit_train.styles.weighing import weigh

FINALISTS = {False: 48, True: 16}  # by whether the songs are in three
MOST_WALTZES = 150
NARROWING = 4  # each heat keeps one style in this many
SHORTEST_HEAT, VARIATION_EXCERPTS = 8, 16
FAMILY = 3  # a finalist and its variations
PROFILE_PHRASES = 4000
# Some real songs pass for another genre, but a user whose song drew such a style would hear no transfer.
LEAST_VERDICT = 0.5


def real_profile(data: Dataset, genre: str, critic: Classifier | None) -> Profile:
    cut = np.concatenate([data.phrases(entry) for entry in data.entries(genre, "validation")])
    return profile(np.random.default_rng(0).permutation(cut)[:PROFILE_PHRASES], critic)


@dataclass(frozen=True)
class Casting:
    generator: SheetGenerator
    critic: Classifier | None
    genre: str
    reals: dict[str, Profile]  # of the genre, and of each that its songs come from
    rng: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))

    def cast(self, candidates: list[Style], data: Dataset, excerpts: int, variation_rounds: int) -> list[Style]:
        """The styles worth keeping, weighted by source genre on `excerpts` songs of each."""
        book: list[Style] = []
        waltzes = [style for style in candidates if style.bar_beats == 3]
        for in_three in (False, True):
            sources = [genre for genre in self.reals if genre != self.genre]
            songs = {
                genre: own for genre in sources if (own := _songs(data, genre, in_three, excerpts // (1 + in_three)))
            }
            if not songs:
                continue
            # Some genres have few waltzes, so the other finalists compete for songs in three as well.
            styles = waltzes[:MOST_WALTZES] + book if in_three else [s for s in candidates if s.bar_beats != 3]
            styles = self._heats(styles or candidates, songs, FINALISTS[in_three])
            for _ in trange(variation_rounds, desc=f"styles for {self.genre}", unit="round", disable=None):
                styles = self._best_variations(styles, songs)
            book += self._weighted(styles, songs, in_three)
        return book

    def _heats(self, styles: list[Style], songs: dict[str, list[Analysis]], finalists: int) -> list[Style]:
        while len(styles) > finalists:
            excerpts = max(max(map(len, songs.values())) * finalists // len(styles), SHORTEST_HEAT)
            use = self._try(styles, songs, excerpts)[1]
            styles = [styles[row] for row in np.argsort(-use)[: max(len(styles) // NARROWING, finalists)]]
        return styles

    def _best_variations(self, styles: list[Style], songs: dict[str, list[Analysis]]) -> list[Style]:
        """A style competes only with its own variations, so the book stays as varied as it was."""
        families = [[style, *(vary(style, styles, self.rng) for _ in range(FAMILY - 1))] for style in styles]
        use = self._try([style for family in families for style in family], songs, VARIATION_EXCERPTS)[1]
        return [family[best] for family, best in zip(families, use.reshape(-1, FAMILY).argmax(axis=1), strict=True)]

    def _weighted(self, styles: list[Style], songs: dict[str, list[Analysis]], in_three: bool) -> list[Style]:
        weights: dict[int, dict[str, float]] = defaultdict(dict)
        for source, own in songs.items():
            for row, weight in enumerate(self._try(styles, {source: own}, len(own), LEAST_VERDICT)[0].tolist()):
                weights[row][occasion(source, in_three)] = float(f"{weight:.3g}")
        return [replace(style, weights=weights[row]) for row, style in enumerate(styles)]

    def _try(
        self, styles: list[Style], songs: dict[str, list[Analysis]], excerpts: int, least_verdict: float = 0.0
    ) -> tuple[Floats, Floats]:
        analyses = [analysis for own in songs.values() for analysis in own]
        trials = audition(styles, self.generator, analyses, excerpts, self.critic, self.rng)
        target = self.critic.genres.index(self.genre) if self.critic else None
        return weigh(trials, self.reals[self.genre], [self.reals[source] for source in songs], target, least_verdict)


def _songs(data: Dataset, genre: str, in_three: bool, count: int) -> list[Analysis]:
    songs: list[Analysis] = []
    for entry in data.entries(genre, "train", 20 * count):
        if len(songs) < count and (chart := data.chart(entry)) and is_in_three(chart) == in_three:
            songs.append(analyse(data.song(entry), shipped_model()))
    return songs
