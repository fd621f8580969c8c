"""The band: plays a style's patterns over a song's chords and under its melody."""

from dataclasses import dataclass, replace

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.analysis.lead_sheet import SWUNG, TICKS, LeadSheet, lead_sheet
from tuneit.analysis.pulse import recounted
from tuneit.analysis.swing import TRIPLET
from tuneit.arranger.chords import band_chords
from tuneit.arranger.decoding import BASS_TEMPERATURE, CHORD_TEMPERATURE, Tables, decode
from tuneit.arranger.features import ANY_GENRE, REACH, note_features
from tuneit.arranger.following import follow
from tuneit.arranger.form import Form, find_form
from tuneit.arranger.movements import find_movements
from tuneit.arranger.placing import in_threes, place_style
from tuneit.arranger.rules import find_rules
from tuneit.arranger.settings import Settings
from tuneit.arranger.written import Written
from tuneit.music.arrays import BandNotes, Mask, Notes, Slots
from tuneit.music.song import make_notes
from tuneit.performance.timing import Timing, find_timing
from tuneit.runtime.devices import Session
from tuneit.styles.band_notes import BASS, DRUMS, Strikes
from tuneit.styles.choose import fastest_for, suitable_styles
from tuneit.styles.style import Part, Style

NOTES_AT_ONCE = 2048  # which keeps the network's work in the processor's cache


@dataclass(frozen=True)
class BandGenerator:
    session: Session
    styles: list[Style]
    genre_number: int = ANY_GENRE  # in the network

    def write(self, analysis: Analysis, settings: Settings) -> Written:
        analysis, movements = self.cast(analysis, settings)
        main = movements[0][0]
        analysis = replace(analysis, changes=band_chords(analysis, DRUMS in main.parts))
        offbeat = np.select([beats for _, beats in movements], [style.offbeat for style, _ in movements])
        strict = np.any([beats & style.strict for style, beats in movements], axis=0)
        timing, form = find_timing(analysis, offbeat, strict, settings.strength), find_form(analysis)
        melody = timing.move_notes(analysis.song.pitched[analysis.is_melody])
        offbeat[in_threes(lead_sheet(analysis)) & (offbeat <= SWUNG)] = TRIPLET
        sheet, rng = lead_sheet(analysis, melody, offbeat), np.random.default_rng(settings.seed % 2**64)
        notes: dict[str, Notes] = {}
        parts: dict[str, Part] = {}
        for style, beats in movements:
            ending = form.ending if form.ending is None or beats[form.ending] else None
            played = self.play(style, sheet, replace(form, resting=form.resting | ~beats, ending=ending), rng)
            for number, name in style.track_names.items():
                own = _timed(played[played["part"] == number], timing)
                notes[name] = np.append(notes.get(name, own[:0]), own)
                parts.setdefault(name, style.parts[number])
        return Written(
            timing, form, notes, parts, main.leads, tuple(dict.fromkeys(style.name for style, _ in movements))
        )

    def cast(self, analysis: Analysis, settings: Settings) -> tuple[Analysis, list[tuple[Style, Mask]]]:
        """The song as the band counts it, and each movement's style and beats, from the longest."""
        styles = [style for style in self.styles if settings.style in (None, style.name)]
        counted = recounted(analysis)
        sheet, movements = lead_sheet(counted), sorted(find_movements(counted.chart), key=np.sum, reverse=True)
        choices = [suitable_styles(styles, sheet, beats) for beats in movements]
        chosen = [own[settings.seed % len(own)] for own in choices]
        # The movements that share a way of counting share its tempo, so the longest decides.
        halved = recounted(analysis, fastest_for(chosen[0]))
        rows = np.searchsorted(counted.grid.times[:-1], halved.grid.times[:-1] + 1e-6) - 1
        return halved, [(style, beats[rows]) for style, beats in zip(chosen, movements, strict=True)]

    def play(self, style: Style, sheet: LeadSheet, form: Form, rng: np.random.Generator) -> BandNotes:
        placed = place_style(style, sheet, form)
        slots = follow(placed[placed["part"] != DRUMS], sheet, form)
        voiced = self.voice(slots, sheet, style.parts, rng) if len(slots) else slots
        return np.append(placed[placed["part"] == DRUMS], voiced)

    def voice(self, slots: Slots, sheet: LeadSheet, parts: dict[int, Part], rng: np.random.Generator) -> Slots:
        """The slots that sound, with their pitches."""
        features = note_features(slots, sheet, parts, self.genre_number)
        pieces = [
            self.session.run_for(list(Tables._fields), features.categories[rows], features.classes[rows])
            for rows in (slice(first, first + NOTES_AT_ONCE) for first in range(0, len(slots), NOTES_AT_ONCE))
        ]
        tables = Tables(*map(np.concatenate, zip(*pieces, strict=True)))
        temperature = np.where(slots["part"] == BASS, BASS_TEMPERATURE, CHORD_TEMPERATURE)
        rules = find_rules(slots, features, parts)
        chosen, sounds = decode(tables, slots["pitch"], features.links, chord_openings(slots), rules, temperature, rng)
        voiced = slots.copy()
        voiced["pitch"] += chosen - REACH
        return voiced[sounds]


def chord_openings(slots: Slots) -> Mask:
    return slots["opens"] & (Strikes.of(slots).rank == 0)


def _timed(notes: BandNotes, timing: Timing) -> Notes:
    start = notes["tick"] / TICKS + notes["delay"]
    return make_notes(
        timing.of_beats(start), timing.of_beats(start + notes["length"]), notes["pitch"], notes["velocity"]
    )
