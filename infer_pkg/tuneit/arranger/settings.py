"""What a user can ask of a transfer."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

from tuneit.analysis.chart import Chart
from tuneit.analysis.written_chart import WrittenChart
from tuneit.errors import UsageError, whole_number
from tuneit.music.instruments import FAMILIES
from tuneit.styles.style import Style

if TYPE_CHECKING:
    from tuneit.batch.sources import Source

# The tracks, and the families of instruments that name further ones.
PARTS = tuple(dict.fromkeys(["melody", "accompaniment", "bass", "fills", "drums", *map(str.lower, FAMILIES)]))
AUTO, KEEP = "auto", "keep"
SLOWEST, FASTEST, LONGEST_INTRO, WIDEST_TRANSPOSITION = 20, 400, 32, 24


@dataclass(frozen=True)
class Settings:
    """Each value is checked and put in one form, so that equal wishes give equal settings."""

    source: str | None = None
    strength: float = 1.0
    seed: int = 0
    melody_track: Iterable[str | int] | str | int | None = None
    keep: Iterable[str | int] | str | int = ()
    chart: WrittenChart | Chart | str | os.PathLike[str] | None = None  # a file, or the text itself
    style: str | None = None
    without: Iterable[str] | str = ()
    like: "Source | Style | None" = None  # an example to take the style from
    like_bars: str | tuple[int, int] | None = None
    reharmonise: float | None = None  # by default, the genre's
    intro: int | None = None  # in bars; by default, only where the input has room
    tempo: str | float = AUTO  # or KEEP, or quarter notes a minute
    transpose: int = 0
    quantise: bool = False

    def __post_init__(self) -> None:
        strength = _within("strength", self.strength, 0, 1)
        if self.intro and not strength:
            raise UsageError("an intro needs a band to play it, and strength 0 has none")
        if self.quantise not in (True, False):
            raise UsageError(f"quantise must be True or False, not {self.quantise!r}")
        if not isinstance(self.source, str | None):
            raise UsageError(f"source must be a genre's name, not {self.source!r}")
        if not isinstance(self.style, str | None):
            raise UsageError(f"style must be a style's name, not {self.style!r}")
        if self.like_bars is not None and self.like is None:
            raise UsageError("like_bars needs an example to be like")
        without = sorted({str(name).casefold() for name in choices("without", self.without)})
        if unknown := [name for name in without if name.rstrip(" 0123456789") not in PARTS]:
            raise UsageError(f"unknown part '{unknown[0]}': choose from {', '.join(PARTS)}")
        melody_from = choices("melody_track", self.melody_track)
        plain = {
            "strength": strength,
            "seed": whole_number("seed", self.seed),
            "melody_track": melody_from[0] if len(melody_from) == 1 else melody_from or None,
            "keep": choices("keep", self.keep),
            "without": tuple(without),
            "reharmonise": None if self.reharmonise is None else _within("reharmonise", self.reharmonise, 0, 1),
            "intro": None if self.intro is None else _whole_within("intro", self.intro, 0, LONGEST_INTRO),
            "tempo": _tempo(self.tempo),
            "transpose": _whole_within("transpose", self.transpose, -WIDEST_TRANSPOSITION, WIDEST_TRANSPOSITION),
            "quantise": bool(self.quantise),
        }
        vars(self).update(plain)


def _within(name: str, value: Any, least: int, most: int) -> float:
    if not isinstance(value, Real) or not least <= float(value) <= most:
        raise UsageError(f"{name} must be from {least} to {most}, not {value!r}")
    return float(value)


def _whole_within(name: str, value: object, least: int, most: int) -> int:
    return int(_within(name, whole_number(name, value), least, most))


def _tempo(value: Any) -> str | float:
    if isinstance(value, str) and value.casefold() in (AUTO, KEEP):
        return value.casefold()
    try:
        return _within("tempo", float(value), SLOWEST, FASTEST)
    except (TypeError, ValueError, UsageError):
        raise UsageError(f"tempo must be auto, keep or from {SLOWEST} to {FASTEST}, not {value!r}") from None


def choices(name: str, value: object) -> tuple[str | int, ...]:
    """One number or name, or several, as a tuple. "12" is track 12."""
    if value is None:
        return ()
    several = list(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else [value]
    if not all(isinstance(one, str | Integral) and not isinstance(one, bool) for one in several):
        raise UsageError(f"{name} takes numbers and names, not {value!r}")
    texts = {str(one).strip() for one in several}
    return tuple(int(text) if text.isdecimal() else text for text in sorted(texts))


def with_options(settings: Settings | None, options: dict[str, Any]) -> Settings:
    """Keyword arguments override the settings of the same names."""
    if not isinstance(settings, Settings | None):
        raise UsageError(f"settings must be a tuneit.Settings, not {settings!r}")
    known = [field.name for field in fields(Settings)]
    if unknown := [name for name in options if name not in known]:
        raise UsageError(f"unknown setting '{unknown[0]}': choose from {', '.join(known)}")
    return replace(settings or Settings(), **options)
