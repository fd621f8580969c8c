"""What a generator hands on to be performed."""

from dataclasses import dataclass, field

from tuneit.analysis import roles
from tuneit.arranger.form import Form
from tuneit.music.arrays import Notes
from tuneit.performance.timing import Timing
from tuneit.styles.style import Part

MELODY, ACCOMPANIMENT, BASS, FILLS, DRUMS = "Melody", "Accompaniment", "Bass", "Fills", "Drums"
TRACK_OF_ROLE = {roles.MELODY: MELODY, roles.CHORDS: ACCOMPANIMENT, roles.BASS: BASS, roles.FILL: FILLS}


@dataclass(frozen=True, eq=False)
class Written:
    timing: Timing
    form: Form
    # By track name. Where the melody or the fills are absent, the input's stay.
    notes: dict[str, Notes]
    parts: dict[str, Part] = field(default_factory=dict)
    leads: list[list[int]] = field(default_factory=list)  # as in a Style
    styles: tuple[str, ...] = ()
    detached: bool = False  # as in Conventions
