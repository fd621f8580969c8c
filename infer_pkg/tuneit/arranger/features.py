"""What the network is told about each slot. It then scores the pitches within an octave of the slot's example."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuneit.analysis.lead_sheet import TICKS, LeadSheet
from tuneit.music.array_tools import joined
from tuneit.music.arrays import Features, Floats, Indices, Ints, Mask, Pitches, Slots
from tuneit.music.chords import HEARD_QUALITIES, SCALES
from tuneit.music.instruments import FAMILIES, instrument
from tuneit.styles.band_notes import BASS, Strikes, chord_rows, moments
from tuneit.styles.style import Part

REACH = 12
CANDIDATES = 2 * REACH + 1
CANDIDATE_DEGREES = (np.arange(12)[:, None] + np.arange(-REACH, REACH + 1)) % 12  # by the example's degree
VALUES = 64  # of each category
NONE, UNISON = VALUES - 1, VALUES // 2 - 1  # among the values of an interval
# The earlier notes that a pitch depends on. The anchor is the lowest of its strike or, for that one, the bass.
# The echo is the latest note of its part that had the same example pitch.
LINKS = PREVIOUS, BEFORE_PREVIOUS, SAME_VOICE, ECHO, ANCHOR = range(5)
# The first categories, which the network also uses to line its tables up with the candidates.
GENRE, FROM_ROOT, FROM_NEXT_BASS, FROM_TRANSPOSED, FROM_TUNE, FIRST_LINK = range(6)
QUALITY, CATEGORIES = FIRST_LINK + len(LINKS), 43
ANY_GENRE = 0
# Sets of pitch classes, each from the root.
CLASS_SETS = TONES, NEXT_TONES, SCALE, TUNE = range(4)
TUNE_NOTES, ECHO_BEATS = 6, 8
SPANS = np.array([2, 3.5, 5, 7, 9, 11, 13, 17, 20, 25, 33, 40, 49, 73, 97])  # in ticks
# The qualities that come only from chord symbols, as the nearest that is heard.
HEARD_AS = joined(np.arange(HEARD_QUALITIES), [1, 9, 2, 9, 0])


class NoteFeatures(NamedTuple):
    categories: Ints  # (slots, CATEGORIES)
    classes: Features  # (slots, class sets, 12)
    links: Indices  # (slots, links), or -1
    chord: Indices
    # (slots, TUNE_NOTES): the notes of the tune that sound with it, and for how many beats.
    tune: Pitches
    overlap: Floats
    is_written: bool


def note_features(slots: Slots, sheet: LeadSheet, parts: dict[int, Part], genre: int) -> NoteFeatures:
    strikes, chord, example = Strikes.of(slots), chord_rows(slots, sheet), slots["example"]
    pitch, root, links = slots["pitch"].astype(int), slots["root"], _links(slots, strikes)
    beat, chords = sheet.beats.take(slots["tick"] // TICKS), sheet.chords
    before, after = chords.take(np.maximum(chord - 1, 0)), chords.take(np.minimum(chord + 1, len(chords) - 1))
    tune, overlap = _tune_with(slots, sheet)
    has_tune = overlap.max(axis=1) > 0.1
    first_of_tune = tune[np.arange(len(slots)), (overlap > 0.1).argmax(axis=1)]
    family = np.zeros(max(parts) + 1, int)
    family[list(parts)] = [FAMILIES.index(instrument(part.program).family) for part in parts.values()]
    strike = np.cumsum(strikes.rank == 0)
    opening = np.maximum.accumulate(np.where(slots["opens"], strike, 0))
    closing = np.minimum.accumulate(np.where(slots["closes"], strike, len(slots))[::-1])[::-1]
    ahead = np.minimum(strikes.first + strikes.size + strikes.rank, len(slots) - 1)

    def interval(values: Ints, exists: Mask) -> Ints:
        return np.where(exists, np.clip(values + UNISON, 0, NONE - 1), NONE)

    columns = [
        np.full(len(slots), genre),
        (pitch - root) % 12,
        (pitch - slots["next_bass"]) % 12,
        (example["root"] - root) % 12,
        interval(pitch - first_of_tune, has_tune),
        *(interval(pitch - pitch[link], link >= 0) for link in links.T),
        HEARD_AS[slots["quality"]],
        *(np.where(link >= 0, (root - root[link]) % 12 + 12 * (chord != chord[link]), NONE) for link in links.T[:4]),
        2 * family[slots["part"]] + (slots["part"] == BASS),
        np.clip(pitch - 24, 0, 2 * NONE) // 2,
        slots["tick"] % TICKS,
        np.minimum(beat["position"], 5) + 6 * np.minimum(beat["bar_beats"], 6),
        np.searchsorted([0.25, 0.33, 0.42, 0.5, 0.6, 0.75, 0.95], beat["seconds"])
        + 8 * sheet.swings[slots["tick"] // TICKS],
        *(np.searchsorted(SPANS, ticks) for ticks in (slots["length"] * TICKS, strikes.since, strikes.until)),
        np.searchsorted(SPANS, slots["tick"] - chords["tick"][chord]),
        np.searchsorted(SPANS, joined(chords["tick"], 2**30)[chord + 1] - slots["tick"]),
        np.minimum(strike - opening, 15),
        np.minimum(closing - strike, 15),
        np.minimum(strikes.rank, 5) + 6 * np.minimum(strikes.size, 6),
        (slots["bass"] - root) % 12,
        (slots["next_bass"] - root) % 12,
        HEARD_AS[after["quality"]],
        (before["bass"] - root) % 12,
        np.where(has_tune, (first_of_tune - root) % 12, NONE),
        (pitch - example["root"]) % 12,
        (pitch - example["bass"]) % 12,
        (pitch - example["next_bass"]) % 12,
        HEARD_AS[example["quality"]],
        (example["next_bass"] - example["root"]) % 12,
        example["opens"] + 2 * example["closes"] + 4 * slots["likeness"],
        interval(pitch[ahead] - pitch, strikes.until < ECHO_BEATS * TICKS),
        interval(pitch[strikes.first + strikes.size - 1] - pitch, strikes.size > 1),
        (pitch - example["root"])[ahead] % 12,
        2 * np.minimum(slots["part"] - BASS, 2) + (len(parts) > 2),
    ]
    cells = np.arange(len(slots))[:, None] * 12 + tune % 12
    in_tune = np.bincount(cells.ravel(), np.minimum(overlap, 1).ravel(), len(slots) * 12).reshape(-1, 12)
    sets = chords["tones"][chord], after["tones"], SCALES[sheet.scales[slots["tick"] // TICKS]], np.minimum(in_tune, 1)
    from_root = CANDIDATE_DEGREES[root, :12]
    classes = np.stack([by_degree(own, from_root) for own in sets], axis=1, dtype=np.float32)
    return NoteFeatures(np.array(columns).T.copy(), classes, links, chord, tune, overlap, sheet.is_written)


def candidate_degrees(slots: Slots, tonic: Pitches) -> Ints:
    """(slots, candidates): the semitones of each above a pitch class."""
    return CANDIDATE_DEGREES[(slots["pitch"] - tonic) % 12]


def by_degree(table: Mask | Floats, degrees: Ints) -> NDArray[Any]:
    """Looks each row of `degrees` up in its own row of twelve."""
    return table.take(degrees + 12 * np.arange(len(table))[:, None])


def _links(slots: Slots, strikes: Strikes) -> Indices:
    rows, part, ticks = np.arange(len(slots)), slots["part"], slots["tick"]
    earlier = np.maximum(strikes.first - 1, 0)
    same_voice = strikes.first[earlier] + np.minimum(strikes.rank, strikes.size[earlier] - 1)
    # In a single line the previous note is the same voice, so that link can look further back.
    same_voice = np.where((strikes.size == 1) & (same_voice == rows - 1), rows - 3, same_voice)
    order = np.argsort(part.astype(int) * 256 + slots["pitch"], kind="stable")
    echo = np.full(len(slots), -1)
    echo[order[1:]] = np.where(np.diff(slots["pitch"][order]) == 0, order[:-1], -1)
    bass = np.searchsorted(moments(slots), (BASS << 32) + ticks.astype(np.int64), "right") - 1
    anchor = np.where(strikes.rank > 0, strikes.first, np.where(part == BASS, -1, bass))
    links = np.column_stack([rows - 1, rows - 2, same_voice, echo, anchor])
    is_near = (
        (links >= 0) & (links < rows[:, None]) & (ticks[:, None] - ticks[np.maximum(links, 0)] <= ECHO_BEATS * TICKS)
    )
    is_near[:, :ANCHOR] &= part[np.maximum(links[:, :ANCHOR], 0)] == part[:, None]
    return np.where(is_near, links, -1)


def _tune_with(slots: Slots, sheet: LeadSheet) -> tuple[Pitches, Floats]:
    tune, start = joined(sheet.tune, np.zeros(1, sheet.tune.dtype)), slots["tick"] / TICKS
    first = np.searchsorted(np.maximum.accumulate(sheet.tune["end"]), start + 0.05)
    near = tune.take(np.minimum(first[:, None] + np.arange(TUNE_NOTES), len(sheet.tune)))
    overlap = np.minimum(near["end"], (start + slots["length"])[:, None]) - np.maximum(near["start"], start[:, None])
    return near["pitch"], np.maximum(overlap, 0)
