"""The genre of one song."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from tuneit.batch.sources import Source, path_of, read_midi
from tuneit.errors import UsageError
from tuneit.genre.facts import Facts, song_facts
from tuneit.music.arrays import Indices, OnnxValue
from tuneit.music.song import require_notes
from tuneit.runtime.classifier import OTHER, Encoded, by_genre, classes_of, encode, likeliest, restricted
from tuneit.runtime.genres import match_genre
from tuneit.runtime.model import Model, ModelLike, as_model

Genres = str | Iterable[str] | None  # names, or one string of them with commas between


@dataclass(frozen=True)
class Score(Facts):
    path: Path | None  # None for a song that came from memory
    genre: str | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    # By phrase, counted from 0 in steps of 16 quarter notes. Near-empty phrases are absent.
    phrases: dict[int, dict[str, float]] = field(default_factory=dict)
    repairs: tuple[str, ...] = ()
    error: str | None = None


@dataclass(frozen=True)
class Heard:
    """A song that is ready for its classifier."""

    score: Score  # without a genre so far
    numbers: Indices
    phrases: Encoded


@dataclass(frozen=True)
class Scorer:
    """Hearing and classifying are apart, so that workers can hear songs for one GPU."""

    model: Model
    classifier: str | None
    genres: list[str]  # the classes to choose from

    def hear(self, source: Source) -> Heard:
        song = read_midi(source)
        if OTHER not in self.genres:
            require_notes(song)
        numbers, phrases = encode(song, self.model.classifier_entry(self.classifier).encoding, self.model)
        return Heard(Score(path_of(source), repairs=song.repairs, **vars(song_facts(song))), numbers, phrases)

    def classify(self, songs: list[Heard]) -> Iterator[Score]:
        network = self.model.classifier(self.classifier)
        together: OnnxValue = np.concatenate([song.phrases for song in songs])
        odds = restricted(network.probabilities(together), list(map(network.genres.index, self.genres)))
        ends = np.cumsum([len(song.numbers) for song in songs])
        for song, own in zip(songs, np.split(odds, ends[:-1]), strict=True):
            overall = by_genre(self.genres, own.mean(axis=0))
            phrases = {n: by_genre(self.genres, row) for n, row in zip(song.numbers.tolist(), own, strict=True)}
            yield replace(song.score, genre=likeliest(overall), probabilities=overall, phrases=phrases)


def score(source: Source, *, model: ModelLike = None, classifier: str | None = None, genres: Genres = None) -> Score:
    """The song's genre, from among `genres` if they are given. Raises MidiError if it has no notes to judge."""
    scorer = make_scorer(as_model(model), classifier, genres)
    return next(scorer.classify([scorer.hear(source)]))


def make_scorer(model: Model, classifier: str | None = None, genres: Genres = None) -> Scorer:
    known = classes_of(model.classifier_entry(classifier))
    if genres is None:
        return Scorer(model, classifier, known)
    typed = genres if isinstance(genres, Iterable) and not isinstance(genres, str) else str(genres).split(",")
    chosen = dict.fromkeys(match_genre(name, known) for name in map(str.strip, map(str, typed)) if name)
    if not chosen:
        raise UsageError(f"no genres are given: choose from {', '.join(known)}")
    return Scorer(model, classifier, list(chosen))
