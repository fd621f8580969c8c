"""The two kinds of generator. Each turns an analysed song into new parts."""

from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.analysis.roles import BASS, CHORDS, FILL, MELODY, find_roles
from tuneit.analysis.step_chart import StepChart
from tuneit.arranger.consonance import PASSING_NOTE, class_costs
from tuneit.arranger.form import Form
from tuneit.arranger.movements import find_movements
from tuneit.arranger.offbeat_changes import follow_offbeat_changes
from tuneit.arranger.placing import place_style
from tuneit.arranger.sheet import harmony_planes, lead_roll
from tuneit.arranger.voicing import voice_bass, voice_chords
from tuneit.music.arrays import (
    Features,
    Floats,
    Notes,
    OnnxValue,
    PianoRoll,
    Scores,
    Sketch,
)
from tuneit.music.piano_roll import (
    PHRASE_BEATS,
    PITCHES,
    SOUNDING,
    STEPS_PER_BEAT,
    piano_roll,
    runs_as_notes,
    sixteenths,
)
from tuneit.music.skyline import TOP_VOICE_FLOOR, on_top
from tuneit.music.song import in_order, make_notes
from tuneit.performance.feel import Feel, Timing
from tuneit.runtime.devices import CPU, Session
from tuneit.runtime.windows import run_in_windows
from tuneit.styles.style import Style, styles_from_json, suitable_styles

# The margin covers all that the network can see, so the windows join exactly.
SHEET_WINDOW, SHEET_MARGIN = 96, 6
GPU_BATCH = 64


@dataclass(frozen=True)
class Parts:
    notes: dict[int, Notes]  # by role; a role that is absent keeps the input's notes
    pedal: bool = False


@dataclass(frozen=True)
class SheetGenerator:
    """Writes a bass and chords under the input's lead."""

    session: Session
    feel: Feel | None

    @property
    def styles(self) -> list[Style]:
        return _styles(self.session)

    def takes(self, chart: StepChart, source: str | None) -> int:
        """How many seeds it takes to hear every style that suits the song."""
        return len(suitable_styles(self.styles, chart, source))

    def write(self, form: Form, timing: Timing, source: str | None, seed: int) -> Parts:
        chart, written = timing.analysis.chart, []
        for beats in find_movements(chart):
            styles = suitable_styles(self.styles, replace(chart, beats=chart.beats[beats]), source)
            style = styles[seed % len(styles)]
            if (beats & ~form.resting).any():
                written.append(self.write_in(style, replace(form, resting=form.resting | ~beats), timing))
        if not written:
            return Parts(dict.fromkeys((BASS, CHORDS), timing.analysis.song.pitched[:0]))
        notes = {role: np.concatenate([parts.notes[role] for parts in written]) for role in (BASS, CHORDS)}
        return Parts(follow_offbeat_changes(notes, timing), all(parts.pedal for parts in written))

    def write_in(self, style: Style, form: Form, timing: Timing) -> Parts:
        chart = timing.analysis.chart
        lead, planes = lead_roll(chart), harmony_planes(chart)
        sketch, carried_on = place_style(style, chart, form, timing.after)
        costs = class_costs(chart, planes, sketch)
        scores = self.scores(lead, planes, sketch) - np.tile(costs, PITCHES // 12)
        bass = voice_bass(chart, sketch, lead, scores[0])
        chords = voice_chords(chart, sketch, lead, scores[1], costs[1] != PASSING_NOTE, bass, carried_on, style.tension)
        parts = {BASS: self._played(bass, "bass", timing), CHORDS: self._played(chords, "chords", timing)}
        return Parts(parts, style.pedal)

    def scores(self, lead: PianoRoll, planes: Features, sketch: Sketch) -> Scores:
        network, batch = partial(self.session.run, "scores"), 1 if self.session.provider == CPU else GPU_BATCH
        # Long silences need no network.
        struck = sketch.reshape(len(planes), -1).any(axis=1)
        beats = np.convolve(struck, np.ones(2 * SHEET_MARGIN + 1))[SHEET_MARGIN:-SHEET_MARGIN] > 0
        steps, scores = np.repeat(beats, STEPS_PER_BEAT), np.zeros((2, *lead.shape), np.float32)
        inputs = [lead[steps], planes[beats], sketch[steps]]
        scores[:, steps] = run_in_windows(network, inputs, int(beats.sum()), SHEET_WINDOW, SHEET_MARGIN, batch)
        return scores

    def _played(self, notes: Notes, part: str, timing: Timing) -> Notes:
        gate, accents = (self.feel.gates[part], self.feel.accents[part]) if self.feel else (1.0, [0.0])
        # Articulation trims the end of a note by less than half a step, however long the note is.
        stop = notes["step"] + notes["length"] - np.minimum((1 - gate) * notes["length"], 0.3)
        beat, step = np.divmod(notes["step"], STEPS_PER_BEAT)
        place = timing.analysis.grid.position[beat] * STEPS_PER_BEAT + step
        accent = np.rint(accents)[place % len(accents)]
        return make_notes(timing.of_steps(notes["step"]), timing.of_steps(stop), notes["pitch"], accent)


@dataclass(frozen=True)
class RollGenerator:
    """The paper's: it redraws the whole roll, tune and all, and has no random choices."""

    session: Session
    feel: Feel | None

    def write(self, form: Form, timing: Timing, source: str | None, seed: int) -> Parts:
        drawn = runs_as_notes(self.draw(timing.analysis) > 0.5)
        start, stop = drawn["step"], drawn["step"] + drawn["length"]
        notes = in_order(make_notes(start / STEPS_PER_BEAT, stop / STEPS_PER_BEAT, drawn["pitch"], 0))
        notes = notes[notes["start"] < timing.analysis.song.length]
        roles = find_roles(notes, on_top(notes) & (notes["pitch"] >= TOP_VOICE_FLOOR)) if len(notes) else np.zeros(0)
        return Parts({role: notes[roles == role] for role in (MELODY, FILL, CHORDS, BASS)})

    def takes(self, chart: StepChart, source: str | None) -> int:
        return 1

    def draw(self, analysis: Analysis) -> Floats:
        roll = piano_roll(sixteenths(analysis.song.pitched))[SOUNDING]
        batch = 4 if self.session.provider == CPU else GPU_BATCH
        beats = len(roll) // STEPS_PER_BEAT

        def network(windows: OnnxValue) -> OnnxValue:
            return self.session.run("redrawn", windows[:, None])

        return run_in_windows(network, [roll], beats, PHRASE_BEATS, PHRASE_BEATS // 4, batch)[0]


Generator = SheetGenerator | RollGenerator


@cache
def _styles(session: Session) -> list[Style]:
    return styles_from_json(session.metadata["styles"])
