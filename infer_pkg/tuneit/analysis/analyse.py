"""The whole analysis of a song."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from tuneit.analysis.bar_slots import ChartedBars, with_written_chart
from tuneit.analysis.bars import Bars, find_bars
from tuneit.analysis.chords import find_chords
from tuneit.analysis.harmony import chords_at
from tuneit.analysis.markers import marked_chords, marked_sections, with_marked_chords
from tuneit.analysis.melody import find_melody
from tuneit.analysis.networks import Networks
from tuneit.analysis.roles import CHORDS, FILL, MELODY, find_roles
from tuneit.analysis.sections import find_sections
from tuneit.analysis.step_chart import StepChart, step_chart
from tuneit.analysis.swing import Subdivision, find_subdivision
from tuneit.analysis.written_chart import WrittenChart
from tuneit.music.arrays import Mask, Notes, Times
from tuneit.music.chords import Change
from tuneit.music.grid import Grid, main_metre, metres
from tuneit.music.keys import Key
from tuneit.music.parts import part_names
from tuneit.music.skyline import CHORD_SPREAD
from tuneit.music.song import Song, require_notes
from tuneit.music.text import printable

NO_MELODY = "none"
FEWEST_MELODY_NOTES = 3  # for a part to be named as having the tune


@dataclass(frozen=True, eq=False)
class Analysis:
    song: Song
    bars: Bars
    subdivision: Subdivision
    chart: StepChart  # its notes are `song.pitched`, in the same order
    changes: list[Change] = field(default_factory=list)
    key: Key = field(default_factory=lambda: Key(0, False))
    sections: dict[int, str] = field(default_factory=dict)  # by the grid's bars
    notices: tuple[str, ...] = ()
    key_is_written: bool = False  # by the user, against what was found

    @property
    def grid(self) -> Grid:
        return self.bars.grid

    @property
    def is_melody(self) -> Mask:
        return self.chart.notes["role"] == MELODY


def analyse(
    song: Song, networks: Networks, melody_from: Sequence[str | int] = (), written: WrittenChart | None = None
) -> Analysis:
    """What the user has written overrules what the file says, which overrules what the networks hear."""
    require_notes(song)
    written = written or WrittenChart()
    song, is_melody = _melody(song, networks, melody_from, written.melody)
    bars = _bars(song, networks, written)
    grid, notes, charted = bars.grid, song.pitched, ChartedBars.of(song, bars)

    heard, key = find_chords(song, grid, networks)
    marked, chord_events = marked_chords(song)
    found = with_marked_chords(heard, marked, grid)
    changes, sections, notices = with_written_chart(written, charted, found)
    # The song's own chart, given back unedited, does not count as typed.
    if written.bars and written.melody and _sound_alike(changes, found, np.concatenate(charted.eighths)):
        changes = found
    roles = find_roles(notes, is_melody)
    roles[(roles == FILL) & _clashes(notes, changes, heard, roles == FILL)] = CHORDS
    subdivision = find_subdivision(grid, notes, roles <= FILL)
    chart = step_chart(song, grid, roles, subdivision, changes, heard)

    middles = (grid.bar_lines[1:-1] + grid.bar_lines[:-2]) / 2
    sections = (
        sections
        or {int(np.searchsorted(middles, time)): name for time, name in marked_sections(song, chord_events).items()}
        or find_sections(grid, chart, charted.first + bool(charted.pickup), charted.first + len(charted.beats))
    )
    notices = [*song.repairs, *_overruling(song, bars, charted), *notices]
    return Analysis(
        song,
        bars,
        subdivision,
        chart,
        changes,
        written.key or key,
        sections,
        tuple(notices),
        written.key not in (None, key),
    )


def melody_parts(song: Song, is_melody: Mask) -> list[str]:
    """The names of the parts that have the tune, from the one that has most of it."""
    counts, names = np.bincount(song.pitched["part"][is_melody]), part_names(song)
    enough = min(FEWEST_MELODY_NOTES, max(counts.max(initial=0), 1))
    return list(
        dict.fromkeys(names[part] for part in np.argsort(-counts, kind="stable").tolist() if counts[part] >= enough)
    )


def _melody(song: Song, networks: Networks, wishes: Sequence[str | int], written: str | None) -> tuple[Song, Mask]:
    found = find_melody(song, networks, wishes)
    if wishes or not written or written == printable(", ".join(melody_parts(*found))):
        return found
    if written.casefold() == NO_MELODY:
        return song, np.zeros(len(song.pitched), bool)
    return find_melody(song, networks, [written] if written in part_names(song).values() else written.split(","))


def _bars(song: Song, networks: Networks, written: WrittenChart) -> Bars:
    """A chart's metre and pickup count only where they correct what was found."""
    bars = find_bars(song, networks)
    metre = written.metre or bars.metre
    pickup = None if written.pickup is None else 4 * written.pickup / metre[1]
    if pickup is not None and abs(pickup - ChartedBars.of(song, bars).pickup) > 0.1:
        return find_bars(song, networks, metre, pickup)
    return bars if metre == bars.metre else find_bars(song, networks, metre, pickup)


def _sound_alike(ours: list[Change], theirs: list[Change], times: Times) -> bool:
    pairs = zip(chords_at(ours, times), chords_at(theirs, times), strict=True)
    return all((a and a[:4]) == (b and b[:4]) for a, b in pairs)


def _clashes(notes: Notes, changes: list[Change], heard: list[Change], among: Mask) -> Mask:
    """Which notes were written for another chord than the one that now lies under them."""
    result, starts = among.copy(), notes["start"][among] + CHORD_SPREAD
    pairs = zip(chords_at(changes, starts), chords_at(heard, starts), strict=True)
    result[among] = [bool(ours and theirs and ours.root != theirs.root) for ours, theirs in pairs]
    return result


def _overruling(song: Song, bars: Bars, charted: ChartedBars) -> list[str]:
    if bars.grid.free_time:
        return ["played in free time; the beat was found from the notes"]
    if not bars.signatures:
        return []
    said = (
        "{}/{}".format(*main_metre(metres(song), song.length)) if song.events_of("time_signature") else "no signature"
    )
    downbeat = bars.grid.bar_lines[charted.first + bool(charted.pickup)]
    return [
        f"read in {bars.metre[0]}/{bars.metre[1]} with a bar line at quarter note {round(downbeat, 2) + 0:g}, "
        f"against the file's own bars ({said})"
    ]
