"""A song's notes as columns for the band's network, cut into phrases."""

from dataclasses import replace

import numpy as np

from tuneit.analysis.lead_sheet import TICKS, LeadSheet
from tuneit.arranger.band import chord_openings
from tuneit.arranger.features import REACH, note_features
from tuneit.arranger.following import follow
from tuneit.arranger.form import Form
from tuneit.arranger.placing import place_style
from tuneit.arranger.rules import find_rules
from tuneit.music.array_tools import joined
from tuneit.music.arrays import Indices, Ints, Mask, OnnxValue, Pitches, Slots
from tuneit.music.piano_roll import PHRASE_BEATS, PHRASE_STEPS, STEPS_PER_BEAT, piano_roll, step_notes
from tuneit.styles.band_notes import BASS, DRUMS
from tuneit.styles.style import FILL, Style
from tuneit.styles.transcription import Transcription
from tuneit_train.data.pairs import candidate_of, paired

Columns = dict[str, OnnxValue]  # one row a note
CLASS_LEVELS = 16  # the sets of pitch classes are kept in bytes
RULE_COLUMNS = ("allowed", "passing", "example_move", "leaning")  # its other two are links
STEP = TICKS // STEPS_PER_BEAT


def real_notes(song: Transcription, genre: int, rng: np.random.Generator) -> Columns | None:
    """With the candidate that was played, and all that the decoder would have known by then."""
    slots, pitches = paired(song, rng)
    if not len(slots):
        return None
    features, chosen = note_features(slots, song.sheet, song.parts, genre), candidate_of(pitches, slots)
    edges = joined(song.sheet.chords["tick"], 2**30)[np.column_stack([features.chord, features.chord + 1])]
    columns = _common(slots, features.categories, features.classes)
    columns["chord_steps"] = np.clip(edges // STEP - columns["phrase"][:, None] * PHRASE_STEPS, 0, PHRASE_STEPS).astype(
        np.uint8
    )
    return columns | history(chosen, slots["pitch"], features.links, chord_openings(slots))


def placed_notes(song: Transcription, style: Style, genre: int, rng: np.random.Generator) -> Columns | None:
    """A style placed over the song, with what the decoder needs. Links count back, and are 0 where there is none."""
    beats, bars = song.sheet.beats.copy(), np.arange(song.sheet.bar[-1] + 1)
    beats["offbeat"] = style.offbeat
    sheet = replace(song.sheet, beats=beats)
    form = Form(np.repeat(rng.integers(FILL, size=len(bars)), 8)[bars], bars, bars, bars < 0, ~beats["heard"], None)
    placed = place_style(style, sheet, form)
    if not len(slots := follow(placed[placed["part"] != DRUMS], sheet, form)):
        return None
    features = note_features(slots, sheet, style.parts, genre)
    rules, columns = find_rules(slots, features, style.parts), _common(slots, features.categories, features.classes)
    links, phrase = np.column_stack([features.links, rules.above, rules.within_hand]), columns["phrase"]
    place = np.argsort(np.argsort(phrase, kind="stable"))
    back = np.where((links >= 0) & (phrase[links] == phrase[:, None]), place[:, None] - place[links], 0)
    opens = chord_openings(slots) | (np.diff(phrase, prepend=-1) != 0)
    columns |= {name: getattr(rules, name) for name in RULE_COLUMNS}
    return columns | {"back": back.astype(np.int16), "opens": opens, "is_bass": slots["part"] == BASS}


def history(chosen: Indices, examples: Pitches, links: Indices, opens: Mask) -> Columns:
    """For each note: its candidate, its links' candidates, and the pitch classes that came before it in its chord."""
    counts = np.cumsum(np.eye(12, dtype=np.int32)[joined(0, (examples + chosen - REACH) % 12)], axis=0)
    opening = np.maximum.accumulate(np.where(opens, np.arange(len(opens)), 0))
    played = (counts[:-1] > counts[opening]) @ 2 ** np.arange(12)
    linked = np.where(links >= 0, chosen[links], -1)
    return {"chosen": chosen.astype(np.uint8), "linked": linked.astype(np.int8), "played": played.astype(np.int16)}


def tune_rolls(sheet: LeadSheet, phrases: Indices) -> Ints:
    """(phrases, 2, 64, 84), with the last axis packed into bits."""
    notes = step_notes(sheet.tune["start"] * STEPS_PER_BEAT, sheet.tune["end"] * STEPS_PER_BEAT, sheet.tune["pitch"])
    roll = piano_roll(notes, (phrases.max() + 1) * PHRASE_STEPS)
    return np.packbits(roll.reshape(2, -1, PHRASE_STEPS, roll.shape[2])[:, phrases].swapaxes(0, 1), axis=3)


def _common(slots: Slots, categories: Ints, classes: OnnxValue) -> Columns:
    phrase, tick = np.divmod(slots["tick"], PHRASE_BEATS * TICKS)
    start = (tick + 1) // STEP
    stop = np.clip(np.rint((tick / TICKS + slots["length"]) * STEPS_PER_BEAT), start + 1, PHRASE_STEPS)
    return {
        "phrase": phrase,
        "categories": categories.astype(np.uint8),
        "classes": np.rint(classes * CLASS_LEVELS).astype(np.uint8),
        "example": slots["pitch"].astype(np.uint8),
        "steps": np.column_stack([start, stop]).astype(np.uint8),
    }
