"""Everything that is measured on one song."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tuneit.analysis.analyse import Analysis, analyse
from tuneit.arranger.settings import Settings
from tuneit.music.arrays import (
    Features,
    Floats,
    Notes,
    Phrases,
)
from tuneit.music.measures import harmony_kept, notes_kept, top_voice
from tuneit.music.piano_roll import PHRASE_STEPS, is_played, phrases, piano_roll, sixteenths
from tuneit.music.song import Song
from tuneit.runtime.classifier import likeliest
from tuneit.runtime.model import Model
from tuneit_train.evaluation.flaws import flaws
from tuneit_train.evaluation.systems import SYSTEMS
from tuneit_train.evaluation.texture import texture


@dataclass(frozen=True)
class Observed:
    verdicts: dict[str, NDArray[np.str_]]  # by classifier: the genre that it gives each phrase
    features: Features  # the judge's, for each phrase
    per_phrase: dict[str, Floats]
    per_song: dict[str, float]
    metre: str = ""


def observe_phrases(cut: Phrases, judges: Model) -> Observed:
    verdicts, features = {}, np.zeros((len(cut), 0))
    for name in judges.manifest.classifiers.keys() & {"cnn", "mlp"}:
        classifier = judges.classifier(name)
        if name == "cnn":
            probabilities, features = classifier.probabilities_and_features(cut)
        else:
            probabilities = classifier.probabilities(cut)
        verdicts[name] = np.array(classifier.genres)[probabilities.argmax(axis=1)]
    return Observed(verdicts, features, texture(cut) | flaws(cut), {})


def observe_transfers(
    song: Song, model: Model, judges: Model, targets: list[str], systems: list[str], settings: Settings
) -> dict[tuple[str, str], Observed]:
    """By (target, system). The source genre is detected, as it is for a user who gives no options."""
    analysis = analyse(song, model)
    source = likeliest(model.genre_of(song)) if model.manifest.classifiers else None
    settings = Settings(source, settings.strength, settings.seed)
    return {
        (target, system): _compare(analysis, SYSTEMS[system](analysis, model.generator(target), settings), judges)
        for target in targets
        for system in systems
    }


def _compare(analysis: Analysis, output: Notes, judges: Model) -> Observed:
    before, after = sixteenths(analysis.song.pitched), sixteenths(output)
    # The output is judged wherever the input has music, so falling silent there hides nothing.
    played = is_played(phrases(piano_roll(before)))
    seen = observe_phrases(phrases(piano_roll(after, len(played) * PHRASE_STEPS))[played], judges)
    per_song = {
        "harmony_kept": harmony_kept(before, after),
        "melody_kept": notes_kept(before[analysis.is_melody], after),
        "top_voice_kept": notes_kept(top_voice(before), after),
        "new_notes": 1 - notes_kept(after, before),
    }
    return Observed(seen.verdicts, seen.features, seen.per_phrase, per_song, "{}/{}".format(*analysis.bars.metre))
