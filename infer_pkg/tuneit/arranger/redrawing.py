"""The paper's generators, which redraw the whole piano roll, tune and all, and have no random choices."""

from dataclasses import dataclass

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.analysis.roles import find_roles
from tuneit.arranger.form import find_form
from tuneit.arranger.settings import Settings
from tuneit.arranger.written import TRACK_OF_ROLE, Written
from tuneit.music.arrays import Floats, OnnxValue
from tuneit.music.piano_roll import (
    PHRASE_BEATS,
    SOUNDING,
    STEPS_PER_BEAT,
    piano_roll,
    runs_as_notes,
    sixteenths,
)
from tuneit.music.skyline import TOP_VOICE_FLOOR, on_top
from tuneit.music.song import in_order, make_notes
from tuneit.performance.timing import own_timing
from tuneit.runtime.devices import CPU, Session
from tuneit.runtime.windows import run_in_windows

GPU_BATCH = 64


@dataclass(frozen=True, eq=False)
class RollGenerator:
    session: Session

    def write(self, analysis: Analysis, settings: Settings) -> Written:
        drawn = runs_as_notes(self.draw(analysis) > 0.5)
        start, stop = drawn["step"], drawn["step"] + drawn["length"]
        notes = in_order(make_notes(start / STEPS_PER_BEAT, stop / STEPS_PER_BEAT, drawn["pitch"]))
        notes = notes[notes["start"] < analysis.song.length]
        roles = find_roles(notes, on_top(notes) & (notes["pitch"] >= TOP_VOICE_FLOOR)) if len(notes) else np.zeros(0)
        return Written(
            own_timing(analysis),
            find_form(analysis),
            {name: notes[roles == role] for role, name in TRACK_OF_ROLE.items()},
        )

    def draw(self, analysis: Analysis) -> Floats:
        roll = piano_roll(sixteenths(analysis.song.pitched))[SOUNDING]
        batch = 4 if self.session.provider == CPU else GPU_BATCH
        beats = len(roll) // STEPS_PER_BEAT

        def network(windows: OnnxValue) -> OnnxValue:
            return self.session.run("redrawn", windows[:, None])

        return run_in_windows(network, [roll], beats, PHRASE_BEATS, PHRASE_BEATS // 4, batch)[0]
