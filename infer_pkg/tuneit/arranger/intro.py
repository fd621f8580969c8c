"""An introduction: the song's opening chords, and then the dominant."""

from dataclasses import replace

import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.analysis.bar_slots import ChartedBars
from tuneit.analysis.harmony import chords_at
from tuneit.analysis.pulse import on_grid
from tuneit.arranger.form import INTRO
from tuneit.music.array_tools import joined, median
from tuneit.music.arrays import Times
from tuneit.music.chords import CLASHES, MAJOR, MINOR, SUSPENDED, Change, Chord
from tuneit.music.grid import Grid, Metre, beat_lengths, metres
from tuneit.performance.retiming import warped

SILENT_BARS = (4, 2)  # that are played; a single one is only the sequencer's time to set up


def room_for_intro(analysis: Analysis) -> int:
    """The bars of silence, or of drums alone, that the band can fill before the first note."""
    if analysis.grid.free_time or analysis.song.pitched["start"][0] < 2:
        return 0
    downbeat, has_pickup = _first_downbeat(analysis)
    silent = downbeat / sum(beat_lengths(*_metre_at(analysis, downbeat))) - has_pickup + 0.05
    return next((bars for bars in SILENT_BARS if bars <= silent), 0)


def with_intro(analysis: Analysis, bars: int, in_silence: bool = False) -> Analysis:
    """A pickup falls in the last of the bars. Unless they lie `in_silence`, the song moves later to make room."""
    if not bars:
        return analysis
    old, (downbeat, has_pickup) = analysis.grid, _first_downbeat(analysis)
    metre, first = _metre_at(analysis, downbeat), int(np.searchsorted(old.times, downbeat))
    lengths = np.array(beat_lengths(*metre))
    is_compound = lengths == 1.5
    if old.free_time:
        lengths[:] = median(np.diff(old.times)[:16])
    start = max(downbeat - lengths.sum() * (bars if in_silence else has_pickup), 0)
    shift = 0.0 if in_silence else float(np.ceil(4 * (start + bars * lengths.sum() - downbeat) - 0.5) / 4)

    times = downbeat + shift - np.cumsum(np.tile(lengths, bars)[::-1])[::-1]
    grid = Grid(
        joined(times, old.times[first:] + shift),
        joined(np.tile(np.arange(len(lengths)), bars), old.position[first:]),
        joined(np.full(len(times), len(lengths)), old.bar_beats[first:]),
        joined(np.tile(is_compound, bars), old.compound[first:]),
        old.free_time,
    )
    changes = _intro_chords(analysis, downbeat, times[:: len(lengths)])
    changes += [Change(downbeat + shift, chords_at(analysis.changes, np.array([downbeat]))[0])]
    changes += [Change(time + shift, chord) for time, chord in analysis.changes if time > downbeat + 1e-6]
    changes = [now for n, now in enumerate(changes) if not n or now.chord != changes[n - 1].chord]

    song, signatures = analysis.song, analysis.bars.signatures
    if shift:
        opening = min(start, float(song.pitched["start"][0]))
        song = warped(song, lambda own: own + shift * (own >= opening - 1e-6), setup_until=start)
    if shift and not old.free_time and (signatures or has_pickup):
        own = (signatures or metres(analysis.song)).items()
        signatures = {time: old_metre for time, old_metre in own if time < start and start > 0} | {start: metre}
        signatures |= {time + shift: later for time, later in own if time > downbeat + 0.1}
    offset = bars - int(old.bar[first])
    sections = {0: INTRO} | {max(bar + offset, bars): name for bar, name in analysis.sections.items()}
    new_bars = replace(analysis.bars, grid=grid, signatures=signatures)
    return on_grid(replace(analysis, song=song, bars=new_bars, changes=changes, sections=sections), grid)


def _first_downbeat(analysis: Analysis) -> tuple[float, bool]:
    """And whether a pickup comes before it."""
    charted = ChartedBars.of(analysis.song, analysis.bars)
    return float(analysis.grid.bar_lines[charted.first + bool(charted.pickup)]), bool(charted.pickup)


def _metre_at(analysis: Analysis, time: float) -> Metre:
    signatures = analysis.bars.signatures or metres(analysis.song)
    earlier = [metre for start, metre in signatures.items() if start < time + 0.2]
    return earlier[-1] if earlier and not analysis.grid.free_time else analysis.bars.metre


def _intro_chords(analysis: Analysis, downbeat: float, bar_lines: Times) -> list[Change]:
    tonic, lines = analysis.key.tonic, analysis.grid.bar_lines
    home = Chord(tonic, MINOR if analysis.key.minor else MAJOR, tonic)
    opening = chords_at(analysis.changes, np.resize(lines[:-1][lines[:-1] >= downbeat][:4], len(bar_lines) - 1))
    # The dominant, unless the pickup would clash with it.
    pickup = analysis.song.pitched[analysis.is_melody & (analysis.song.pitched["start"] < downbeat - 0.1)]
    fifth = (tonic + 7) % 12
    last = min(
        (Chord(fifth, MAJOR, fifth), Chord(fifth, SUSPENDED, fifth), home),
        key=lambda chord: (CLASHES[chord.row, pickup["pitch"] % 12] * (pickup["end"] - pickup["start"])).sum(),
    )
    chords = [chord or home for chord in opening] + [last]
    return [Change(time, chord) for time, chord in zip(bar_lines.tolist(), chords, strict=True)]
