"""The band: plays a style's patterns over a song's chords and under its melody."""

from dataclasses import dataclass, replace

import numpy as np

from tuneit.analysis import roles
from tuneit.analysis.analyse import Analysis
from tuneit.analysis.lead_sheet import SWUNG, TICKS, LeadSheet, lead_sheet
from tuneit.analysis.pulse import recounted
from tuneit.analysis.swing import TRIPLET
from tuneit.arranger.answers import with_answers
from tuneit.arranger.bass_runs import with_bass_runs
from tuneit.arranger.chords import band_chords
from tuneit.arranger.conventions import conventions_of
from tuneit.arranger.decoding import BASS_TEMPERATURE, CHORD_TEMPERATURE, Tables, decode
from tuneit.arranger.endings import ending_rules, with_ending
from tuneit.arranger.features import ANY_GENRE, REACH, note_features
from tuneit.arranger.following import follow
from tuneit.arranger.form import Form, find_form
from tuneit.arranger.movements import find_movements
from tuneit.arranger.orchestration import orchestrated, thinned
from tuneit.arranger.placing import in_threes, place_style
from tuneit.arranger.reharmonising import reharmonised
from tuneit.arranger.rules import find_rules
from tuneit.arranger.settings import AUTO, Settings, choices
from tuneit.arranger.tensions import with_tensions
from tuneit.arranger.written import Written
from tuneit.music.array_tools import copied, joined
from tuneit.music.arrays import BandNotes, Mask, Notes, Slots, Times
from tuneit.music.chords import MINOR, Change
from tuneit.music.piano_roll import STEPS_PER_BEAT
from tuneit.music.song import make_notes
from tuneit.performance.tempo import steadied
from tuneit.performance.timing import Timing, find_timing
from tuneit.performance.tracks import kept_notes
from tuneit.runtime.devices import Session
from tuneit.styles.band_notes import BASS, DRUMS, Strikes
from tuneit.styles.choose import fastest_for, suitable_styles
from tuneit.styles.style import QUIET, Part, Style

NOTES_AT_ONCE = 2048  # which keeps the network's work in the processor's cache


@dataclass(frozen=True, eq=False)
class BandGenerator:
    session: Session
    styles: list[Style]
    genre_number: int = ANY_GENRE  # in the network
    genre: str | None = None  # None for a user's example

    def write(self, analysis: Analysis, settings: Settings) -> Written:
        analysis, movements = self.movements(analysis, settings)
        main, conventions = movements[0][0], conventions_of(self.genre)
        if settings.tempo == AUTO and DRUMS in main.parts:
            analysis = steadied(analysis)
        analysis = replace(analysis, changes=band_chords(analysis, DRUMS in main.parts, conventions.strides))
        analysis = replace(analysis, changes=self.chords(analysis, main, settings))
        offbeat = np.select([beats for _, beats in movements], [style.offbeat for style, _ in movements])
        if settings.quantise:
            offbeat[offbeat > SWUNG] = TRIPLET
        strict = np.any([beats & style.strict for style, beats in movements], axis=0)
        timing, form = find_timing(analysis, offbeat, strict, settings.strength), find_form(analysis)
        melody = timing.move_notes(analysis.song.pitched.compress(analysis.is_melody))
        offbeat[in_threes(lead_sheet(analysis)) & (offbeat <= SWUNG)] = TRIPLET
        sheet, rng = lead_sheet(analysis, melody, offbeat), np.random.default_rng(settings.seed % 2**64)
        counter_line = analysis.chart.notes["step"][analysis.chart.notes["role"] == roles.FILL] / STEPS_PER_BEAT
        notes: dict[str, Notes] = {}
        parts: dict[str, Part] = {}
        for style, beats in movements:
            ending = form.ending if form.ending is None or beats[form.ending] else None
            played = self.play(
                style, sheet, replace(form, resting=form.resting | ~beats, ending=ending), rng, counter_line
            )
            played["delay"] *= not settings.quantise
            for number, name in style.track_names.items():
                own = _timed(played.compress(played["part"] == number), timing)
                notes[name] = joined(notes.get(name, own[:0]), own)
                parts.setdefault(name, style.parts[number])
        names = tuple(dict.fromkeys(style.name for style, _ in movements))
        return Written(timing, form, notes, parts, main.leads, names, conventions.detached)

    def chords(self, analysis: Analysis, style: Style, settings: Settings) -> list[Change]:
        conventions = conventions_of(self.genre)
        toward_jazz = conventions.jazz_chords
        if toward_jazz is None:
            toward_jazz = bool(np.mean(style.notes["quality"] > MINOR) > 0.5)
        if settings.reharmonise is not None:
            return reharmonised(analysis, settings.reharmonise, toward_jazz, keeps_written=False)
        # Whatever stays of the input's accompaniment was played over the old chords.
        kept = kept_notes(analysis.song, choices("keep", settings.keep))[analysis.song.is_pitched]
        is_all_new = settings.strength == 1 and not (kept & ~analysis.is_melody).any()
        return reharmonised(analysis, conventions.reharmonise * is_all_new, toward_jazz, keeps_written=True)

    def movements(self, analysis: Analysis, settings: Settings) -> tuple[Analysis, list[tuple[Style, Mask]]]:
        """The song as the band counts it, and each movement's style and beats, from the longest."""
        styles = [style for style in self.styles if settings.style in (None, style.name)]
        counted = recounted(analysis)
        sheet, movements = lead_sheet(counted), sorted(find_movements(counted.chart), key=np.sum, reverse=True)
        suitable = [suitable_styles(styles, sheet, beats) for beats in movements]
        chosen = [own[settings.seed % len(own)] for own in suitable]
        # The movements that share a way of counting share its tempo, so the longest decides.
        halved = recounted(analysis, fastest_for(chosen[0]))
        rows = np.searchsorted(counted.grid.times[:-1], halved.grid.times[:-1] + 1e-6) - 1
        return halved, [(style, beats[rows]) for style, beats in zip(chosen, movements, strict=True)]

    def play(
        self, style: Style, sheet: LeadSheet, form: Form, rng: np.random.Generator, counter_line: Times
    ) -> BandNotes:
        """`counter_line` is the beats at which the input's fills have notes."""
        conventions, placed = conventions_of(self.genre), place_style(style, sheet, form)
        if conventions.orchestrates:
            placed = orchestrated(placed, sheet, form, style.parts.get(DRUMS, Part(0)).program)
        slots = follow(placed.compress(placed["part"] != DRUMS), sheet, form)
        if len(slots):
            lies_low = (form.level == QUIET) & conventions.orchestrates & (DRUMS in style.parts) & (not style.swings)
            slots = self.voice(thinned(slots, sheet, lies_low), sheet, style.parts, rng, form.ending)
        notes = joined(placed.compress(placed["part"] == DRUMS), slots)
        if conventions.orchestrates:
            notes = with_bass_runs(notes, sheet, form, style.parts)
            notes = with_answers(notes, sheet, form, style.parts, counter_line)
        return notes if form.ending is None else with_ending(notes, sheet, form, conventions.ending)

    def voice(
        self,
        slots: Slots,
        sheet: LeadSheet,
        parts: dict[int, Part],
        rng: np.random.Generator,
        ending: int | None = None,
    ) -> Slots:
        """The slots that sound, with their pitches."""
        features = note_features(slots, sheet, parts, self.genre_number)
        pieces = [
            self.session.run_for(list(Tables._fields), features.categories[rows], features.classes[rows])
            for rows in (slice(first, first + NOTES_AT_ONCE) for first in range(0, len(slots), NOTES_AT_ONCE))
        ]
        tables = Tables(*map(np.concatenate, zip(*pieces, strict=True)))
        temperature = np.where(slots["part"] == BASS, BASS_TEMPERATURE, CHORD_TEMPERATURE)
        rules = find_rules(slots, features, parts)
        rules = rules if ending is None else ending_rules(rules, slots, features, ending)
        chosen, sounds = decode(tables, slots["pitch"], features.links, chord_openings(slots), rules, temperature, rng)
        voiced = copied(slots)
        voiced["pitch"] += with_tensions(slots, chosen, sounds, features, rules) - REACH
        return voiced.compress(sounds)


def chord_openings(slots: Slots) -> Mask:
    return slots["opens"] & (Strikes.of(slots).rank == 0)


def _timed(notes: BandNotes, timing: Timing) -> Notes:
    start = notes["tick"] / TICKS + notes["delay"]
    return make_notes(
        timing.of_beats(start), timing.of_beats(start + notes["length"]), notes["pitch"], notes["velocity"]
    )
