"""The output's first track: the input's own events, with the chart's bars, key, chords and sections."""

from functools import lru_cache
from typing import Any

import mido
import numpy as np

from tuneit.analysis.analyse import Analysis
from tuneit.analysis.harmony import chords_at
from tuneit.analysis.markers import marked_chords, marked_sections
from tuneit.music.chord_symbols import symbol
from tuneit.music.grid import Signatures, metre_of
from tuneit.music.skyline import near
from tuneit.performance.timing import Timing
from tuneit.performance.transposing import has_own_key

Event = tuple[float, Any]
SYLLABLES = ("lyrics", "text")


def conductor_events(analysis: Analysis, timing: Timing | None) -> list[Event]:
    song, key = analysis.song, analysis.key
    old_chords = _outdated_chords(analysis)
    replaced = {"time_signature"} if analysis.bars.signatures else set()
    if analysis.key_is_written or not has_own_key(analysis):
        replaced.add("key_signature")
    events = [
        (time, message)
        for time, message in song.events
        if message.type not in replaced and id(message) not in old_chords
    ]
    if timing:
        # Each syllable stays on its note.
        moved = timing.move(np.array([time for time, _ in events])).tolist()
        events = [
            (new if message.type in SYLLABLES else time, message)
            for (time, message), new in zip(events, moved, strict=True)
        ]
    if "key_signature" in replaced:
        events.append((0.0, mido.MetaMessage("key_signature", key=key.signature)))
    events += _time_signatures(analysis.bars.signatures or {})

    named = np.array(list(marked_sections(song, old_chords)))
    starts = analysis.grid.bar_lines[list(analysis.sections)]
    markers = [
        (time, f"Section {name}")
        for time, name, is_named in zip(
            starts.tolist(), analysis.sections.values(), near(starts, named, 1), strict=True
        )
        if not is_named
    ]
    markers += [(time, symbol(chord, key)) for time, chord in analysis.changes]
    # Of those before the start of the file, only the last is heard.
    early = [marker for marker in markers[::-1] if marker[0] <= 0 and not marker[1].startswith("Section")][1:]
    events += [
        (max(time, 0.0), _marker(text)) for time, text in markers if time < song.length and (time, text) not in early
    ]
    return sorted(events, key=lambda event: event[0])


@lru_cache(maxsize=1024)
def _marker(text: str) -> Any:
    return mido.MetaMessage("marker", text=text.encode().decode("latin-1"))


def _outdated_chords(analysis: Analysis) -> set[int]:
    """The ids of the input's chord symbols that ours replace: markers, and other texts if the chords changed."""
    marked, ids = marked_chords(analysis.song)
    played = chords_at(analysis.changes, np.array([time for time, _ in marked]) + 1 / 3)
    if played != [chord for _, chord in marked]:
        return ids
    return ids & {id(message) for _, message in analysis.song.events_of("marker")}


def _time_signatures(signatures: Signatures) -> list[Event]:
    """A first bar that starts before the file does becomes a short one, so that a DAW's bar lines fall right."""
    if signatures:
        (start, metre), *rest = signatures.items()
        downbeat = start % (4 * metre[0] / metre[1])
        if metre_of(downbeat, metre[1])[0] and abs(start) >= 1 / 32:
            signatures = {0.0: metre_of(downbeat, metre[1]), downbeat: metre} | dict(rest)
        else:
            signatures = {0.0: metre} | dict(rest)
    return [
        (time, mido.MetaMessage("time_signature", numerator=top, denominator=bottom))
        for time, (top, bottom) in sorted(signatures.items())
        if time >= 0
    ]
