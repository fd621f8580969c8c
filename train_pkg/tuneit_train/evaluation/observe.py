"""Everything that is measured on one song."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from tuneit.analysis.analyse import Analysis, analyse
from tuneit.analysis.chords import find_chords
from tuneit.analysis.harmony import chords_at
from tuneit.analysis.pulse import on_grid
from tuneit.analysis.roles import CHORDS
from tuneit.arranger.settings import Settings
from tuneit.arranger.written import TRACK_OF_ROLE
from tuneit.music.arrays import Features, Floats, Notes, Phrases
from tuneit.music.measures import harmony_kept, notes_kept, top_voice
from tuneit.music.piano_roll import PHRASE_STEPS, is_played, phrases, piano_roll, sixteenths
from tuneit.music.song import Song
from tuneit.runtime.model import Model
from tuneit.styles.transcription import Transcription, transcribe
from tuneit_train.evaluation.flaws import flaws
from tuneit_train.evaluation.idiom import Observations, idiom
from tuneit_train.evaluation.systems import ARRANGED, SYSTEMS
from tuneit_train.evaluation.texture import texture


@dataclass(frozen=True)
class Observed:
    verdicts: dict[str, NDArray[np.str_]]  # by classifier: the genre that it gives each phrase
    features: Features  # the judge's, for each phrase
    per_phrase: dict[str, Floats]
    per_song: dict[str, float]
    idiom: Observations = field(default_factory=dict)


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


def observe_real(cut_and_band: tuple[Phrases, Transcription | None], judges: Model) -> Observed:
    cut, band = cut_and_band
    return replace(observe_phrases(cut, judges), idiom=idiom(band) if band else {})


def observe_transfers(
    song: Song, model: Model, judges: Model, targets: list[str], systems: list[str], settings: Settings
) -> dict[tuple[str, str], Observed]:
    """By (target, system)."""
    analysis, seen = analyse(song, model), {}
    for system in systems:
        for target in targets:
            if system in ARRANGED or target == targets[0]:
                output = SYSTEMS[system](analysis, model.generator(target), settings)
                observed = _compare(analysis, output.pitched, judges)
                observed = replace(
                    observed, idiom=transfer_idiom(analysis, output, model) if system in ARRANGED else {}
                )
            seen[target, system] = observed
    return seen


def transfer_idiom(analysis: Analysis, output: Song, model: Model) -> Observations:
    """Against the input's chords and bars, with each track in the role of its name."""
    if not len(output.pitched):
        return {}
    role_of = {name: role for role, name in TRACK_OF_ROLE.items()}
    roles = np.array([role_of.get(output.track_name(track), CHORDS) for track in range(max(output.track_names) + 1)])
    played = on_grid(replace(analysis, song=output), analysis.grid, roles[output.pitched["track"]])
    beats = analysis.grid.times[:-1][analysis.chart.beats["heard"] & played.chart.beats["heard"]]
    # The network alone listens, since the output's markers would tell the answer.
    pairs = zip(
        chords_at(analysis.changes, beats), chords_at(find_chords(output, analysis.grid, model)[0], beats), strict=True
    )
    heard = np.array([bool(theirs and theirs.root == ours.root) for ours, theirs in pairs if ours], bool)
    return idiom(transcribe(played)) | {"root_heard": heard}


def _compare(analysis: Analysis, output: Notes, judges: Model) -> Observed:
    before, after = sixteenths(analysis.song.pitched), sixteenths(output)
    # The output is judged wherever the input has music, so falling silent there hides nothing.
    played = is_played(phrases(piano_roll(before)))
    seen = observe_phrases(phrases(piano_roll(after, len(played) * PHRASE_STEPS))[played], judges)
    per_song = {
        "harmony_kept": harmony_kept(before, after),
        "top_voice_kept": notes_kept(top_voice(before), after),
        "new_notes": 1 - notes_kept(after, before),
    }
    return replace(seen, per_song=per_song)
