"""Plain containers for a song. Every time is in quarter notes from the start."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tuneit.errors import MidiError
from tuneit.music.array_tools import joined, stable_order
from tuneit.music.arrays import Controls, Indices, Ints, Mask, Notes, Pitches, Times
from tuneit.music.general_midi import CONTROL_CHANGE

NOTE = np.dtype(
    [
        ("start", "f8"),
        ("end", "f8"),  # the key is released
        ("held", "f8"),  # the sound stops, which the sustain pedal may delay
        ("pitch", "i2"),
        ("velocity", "i2"),
        ("channel", "i4"),  # 16 times its port, plus the channel that the file gives
        ("program", "i2"),
        ("track", "i4"),
        ("part", "i4"),  # one player's notes
        ("drum", "?"),  # its pitch names a piece of the kit
        ("unpitched", "?"),  # an effect or a keyswitch
        ("muted", "?"),
    ]
)
# Every channel message that is not a note. `kind` is the status byte without its channel.
CONTROL = np.dtype(
    [("time", "f8"), ("kind", "i2"), ("channel", "i4"), ("data1", "i2"), ("data2", "i2"), ("track", "i4")]
)

DEFAULT_TEMPO = 500_000


@dataclass(frozen=True, eq=False)
class Song:
    notes: Notes
    controls: Controls = field(default_factory=lambda: np.zeros(0, CONTROL))
    # (time, mido message) for the whole song: title, tempo, signatures, markers, lyrics, system exclusive.
    events: list[tuple[float, Any]] = field(default_factory=list)
    # Latin-1 holds each byte of a name as one character, so any encoding survives.
    track_names: dict[int, str] = field(default_factory=dict)
    ticks_per_beat: int = 480
    length: float = 0.0
    name: str = "song"
    repairs: tuple[str, ...] = ()

    @cached_property
    def is_pitched(self) -> Mask:
        """Which notes are music to arrange."""
        return ~(self.notes["drum"] | self.notes["unpitched"] | self.notes["muted"])

    @cached_property
    def pitched(self) -> Notes:
        return self.notes.compress(self.is_pitched)

    def events_of(self, *types: str) -> list[tuple[float, Any]]:
        return [(time, message) for time, message in self.events if message.type in types]

    def track_name(self, track: int) -> str:
        """The name for display."""
        return readable(self.track_names.get(track, ""))

    def seconds(self, quarters: Times | float) -> Times:
        times, elapsed, rates = self._tempo_map
        segment = times[1:].searchsorted(quarters, "right") if len(times) > 1 else 0
        return elapsed[segment] + (quarters - times[segment]) * rates[segment]

    def quarters(self, seconds: Times | float) -> Times:
        times, elapsed, rates = self._tempo_map
        segment = np.maximum(np.searchsorted(elapsed, seconds, "right") - 1, 0)
        return times[segment] + (seconds - elapsed[segment]) / rates[segment]

    @cached_property
    def _tempo_map(self) -> tuple[Times, Times, Times]:
        tempos = {0.0: DEFAULT_TEMPO} | {time: message.tempo for time, message in self.events_of("set_tempo")}
        times, rates = np.array(list(tempos)), np.array(list(tempos.values())) / 1e6
        return times, joined(0, np.cumsum(np.diff(times) * rates[:-1])), rates


def readable(text: str) -> str:
    return text.encode("latin-1").decode(errors="replace").strip("\0 ")


def make_notes(start: Times, end: Times, pitch: Pitches, velocity: Ints | int = 80) -> Notes:
    notes = np.zeros(len(start), NOTE)
    notes["start"], notes["end"], notes["held"], notes["pitch"], notes["velocity"] = start, end, end, pitch, velocity
    return notes


def make_controls(time: Times, kind: ArrayLike, data1: ArrayLike, data2: ArrayLike) -> Controls:
    controls = np.zeros(len(time), CONTROL)
    controls["time"], controls["kind"], controls["data1"], controls["data2"] = time, kind, data1, data2
    return controls


def in_order(notes: Notes) -> Notes:
    """Notes sorted by the music alone, so that the layout of the file has no effect on later steps."""
    notes = notes.take(np.argsort(notes["start"], kind="stable"))
    strokes = 128 * np.cumsum(np.diff(notes["start"], prepend=0) != 0) + notes["pitch"]
    order = stable_order(strokes)
    # Only unisons need the other columns, and sorting by many is slow.
    is_unison = np.diff(strokes[order], prepend=-1, append=-1) == 0
    places = np.flatnonzero(is_unison[1:] | is_unison[:-1])
    rows = order[places]
    order[places] = rows[np.lexsort([*(notes[key][rows] for key in ("velocity", "end", "channel")), strokes[rows]])]
    return notes.take(order)


def value_at(times: Times, values: NDArray[Any], at: Times, default: float) -> NDArray[Any]:
    """The latest of the values that were set by each moment of `at`."""
    return joined(default, values)[times.searchsorted(at, "right")]


def controller(controls: Controls, number: int) -> Controls:
    return controls.compress((controls["kind"] == CONTROL_CHANGE) & (controls["data1"] == number))


def groups(keys: Ints) -> dict[int, Indices]:
    """The rows of each key, in their order."""
    order = stable_order(keys)
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    spans = pairwise([*starts.tolist(), len(keys)])
    return {key: order[first:stop] for key, (first, stop) in zip(keys[order[starts]].tolist(), spans, strict=True)}


def require_notes(song: Song) -> None:
    if not len(song.pitched):
        raise MidiError(f"{song.name}: has no pitched notes")
