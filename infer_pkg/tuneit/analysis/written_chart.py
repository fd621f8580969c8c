"""Reads a chart that a user has typed or corrected."""

import re
from dataclasses import dataclass, field

from tuneit.errors import UsageError
from tuneit.music.chord_symbols import is_no_chord, read_symbol
from tuneit.music.chords import Chord
from tuneit.music.grid import Metre
from tuneit.music.keys import Key

FIELD = re.compile(
    r"(key|met(?:re|er)|time(?: signature)?|pickup|melody|tempo|title|composer|style)\s*[:=]\s*(.*)", re.IGNORECASE
)
SECTION = re.compile(r"\[([^\]|]+)\]:?|([^|:]+):(?!\|)")
COMMENT = re.compile(r"(^|\s)(#(?=\s|$)|//).*|^\s*#.*")
BAR_LINE = re.compile(r"(:?[|‖│]+\]?(?:\s*[x\u00d7]\s?\d+|\s*\d+[x\u00d7])?:?)")
METRE = re.compile(r"\(?([1-9]\d?)/(1|2|4|8|16|32|64)\)?")
ENDING = re.compile(r"\[?([12])\.")
SAME_CHORD, SAME_BAR = frozenset(".-/"), frozenset({"%", "𝄎", "./."})
MOST_REPEATS = 99

# What a bar holds at each of its even places: a chord, None for no chord, or HOLD.
HOLD = "."
Slot = Chord | str | None


@dataclass(frozen=True)
class WrittenBar:
    slots: tuple[Slot, ...]
    section: str | None
    place: str = field(default="", repr=False, compare=False)  # for messages


@dataclass
class WrittenChart:
    bars: list[WrittenBar] = field(default_factory=list)
    key: Key | None = None
    metre: Metre | None = None
    pickup: float | None = None  # in the metre's own notes
    melody: str | None = None


def read_chart(text: str, name: str = "chart") -> WrittenChart:
    chart, section, repeat_from, first_ending = WrittenChart(), None, 0, None
    for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        place, line = f"{name}: line {number}", line.strip()
        if match := FIELD.fullmatch(line):
            _set_field(chart, match[1].lower(), match[2].strip(), place)
            continue
        line = COMMENT.sub("", line).strip()
        if match := SECTION.match(line):
            section, line = (match[1] or match[2]).strip(), line[match.end() :].strip()
        # With no bar lines, each symbol is a bar.
        pieces = BAR_LINE.split(line if BAR_LINE.search(line) else "|".join(line.split()))
        for index, piece in enumerate(pieces):
            if index % 2:
                if piece.startswith(":"):
                    times = min(int(re.sub(r"\D", "", piece) or 2), MOST_REPEATS)
                    passage = chart.bars[repeat_from:]
                    chart.bars += (passage * (times - 1))[
                        : len(passage) * (times - 2) + (first_ending or len(chart.bars)) - repeat_from
                    ]
                if ":" in piece:
                    repeat_from, first_ending = len(chart.bars), None
                continue
            words = piece.split()
            if words and (match := ENDING.fullmatch(words[0])):
                first_ending, words = len(chart.bars) if match[1] == "1" else None, words[1:]
            if words or 0 < index < len(pieces) - 1:
                chart.bars.append(WrittenBar(_slots(words, chart.bars, place), section, place))
                section = None
    if not (chart.bars or chart.key or chart.metre or chart.melody or chart.pickup is not None):
        raise UsageError(f"{name}: has no chords")
    return chart


def _set_field(chart: WrittenChart, name: str, value: str, place: str) -> None:
    bare = COMMENT.sub("", value).strip()
    if name == "melody":
        chart.melody = value
    elif name == "key" and (key := Key.named(bare)):
        chart.key = key
    elif name.startswith(("met", "time")) and (match := METRE.fullmatch({"C": "4/4"}.get(bare, bare.replace(" ", "")))):
        chart.metre = int(match[1]), int(match[2])
    elif name == "pickup" and (match := re.fullmatch(r"none|(\d{1,2}(?:[.,]\d+)?)(?: \w+)?", bare.lower())):
        chart.pickup = float((match[1] or "0").replace(",", "."))
    elif name not in ("tempo", "title", "composer", "style"):
        raise UsageError(f"{place}: cannot read the {name} '{bare}'")


def _slots(words: list[str], earlier: list[WrittenBar], place: str) -> tuple[Slot, ...]:
    words = [word for word in words if not METRE.fullmatch(word)]
    if len(words) == 1 and words[0] in SAME_BAR:
        if not earlier:
            raise UsageError(f"{place}: '{words[0]}' has no bar to repeat")
        return earlier[-1].slots
    slots: list[Slot] = []
    for word in words:
        bare = word[1:-1] if word[0] + word[-1] == "()" else word.rstrip(",")
        if set(word) <= SAME_CHORD or word in SAME_BAR:
            slots += [HOLD] * len(word)
        elif is_no_chord(bare):
            slots.append(None)
        elif chord := read_symbol(bare[:1].upper() + bare[1:]):
            slots.append(chord)
        else:
            raise UsageError(f"{place}: cannot read the chord '{word}'")
    return tuple(slots or [HOLD])
