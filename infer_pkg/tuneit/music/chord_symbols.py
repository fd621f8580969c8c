"""Chords as musicians write them, and in the syntax of Harte et al. (2005)."""

import re
from functools import lru_cache

from tuneit.music.chords import AUGMENTED, DOMINANT, MAJOR, MAJOR_SEVENTH, QUALITIES, TENSIONS, Chord
from tuneit.music.keys import NOTE_NAME, PLAIN_SIGNS, Key, fifths_of, note_name, pitch_class

NO_CHORD = "N.C."
SYMBOL = re.compile(rf"({NOTE_NAME})(.*?)(?:/({NOTE_NAME}))?")
WORDS = {
    "major": r"[Mm]aj(?:or)?|MAJ|[Mm]a(?!dd)|M(?![Ii])|[Δ∆△^]|j(?=7)",
    "minor": r"[Mm]in(?:or)?|MIN|[Mm]i|m|^-",
    "half": r"[øØ]|h(?:dim)?",
    "diminished": r"[Dd]im|[o°º]|^0",
    "augmented": r"[Aa]ug|\+(?![59]|11)",
    "suspended": r"[Ss]us[24]?",
    "altered": r"alt",
    "omitted": r"(?:no|omit)[35]",
    "degree": r"(?:[Aa]dd)?[#b+-]?(?:11|13|[245679])",
    "gap": r"[(),/ ]",
}
WORD = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in WORDS.items()))
DEGREES = ("1", "b2", "2", "b3", "3", "4", "b5", "5", "#5", "6", "b7", "7")
AS_TENSION = {"2": "9", "b2": "b9", "#2": "#9", "4": "11", "#4": "#11", "6": "13", "b6": "b13"}
SHARPER_ROOTS = ("dim", "dim7", "m7b5")  # leading notes are spelled sharp


def is_no_chord(text: str) -> bool:
    return text.replace(".", "").replace("/", "").upper() == "NC"


@lru_cache(maxsize=1024)
def read_symbol(text: str) -> Chord | None:
    """None if it is no chord symbol."""
    if not (match := SYMBOL.fullmatch(text.strip().translate(PLAIN_SIGNS))):
        return None
    words = [(word.lastgroup or "", word[0]) for word in WORD.finditer(match[2])]
    if "".join(word for _, word in words) != match[2] or not (shape := _shape([w for w in words if w[0] != "gap"])):
        return None
    return Chord(pitch_class(match[1]), shape[0], pitch_class(match[3] or match[1]), shape[1], match[1])


def _shape(words: list[tuple[str, str]]) -> tuple[int, tuple[str, ...]] | None:
    """The quality and the tensions."""
    kinds, tensions = {kind for kind, _ in words}, set()
    third: int | None = 3 if kinds & {"minor", "half", "diminished"} else 4
    fifth = 6 if kinds & {"half", "diminished"} else 8 if "augmented" in kinds else 7
    seventh = 11 if "major" in kinds else 9 if "diminished" in kinds else 10
    top = seventh if kinds & {"half", "altered"} or any(word in "Δ∆△^" for _, word in words) else None
    for kind, word in words:
        degree = word.lower().removeprefix("add").replace("+", "#").replace("-", "b")
        if kind == "suspended":
            third = 2 if word.endswith("2") else 5
        elif kind == "altered":
            tensions |= {"b9", "b13"}
        elif (word.endswith("3") and kind == "omitted") or (word == "5" and len(words) == 1):
            third = None
        elif kind != "degree" or degree == "5":
            continue
        elif degree in ("b5", "#5"):
            fifth = 6 if degree == "b5" else 8
        elif degree in ("7", "#7", "b7"):
            top = 11 if degree == "#7" else seventh
        elif degree == "6" and top is None:
            top = 9
        elif word == "4":
            third = 5
        else:
            # A bare ninth, eleventh or thirteenth brings its seventh, unless it is an added note.
            top = seventh if top is None and word in ("9", "11", "13", "b9", "#9") else top
            tensions.add(AS_TENSION.get(degree, degree))
    if not tensions <= TENSIONS.keys():
        return None
    wanted = {0, third, fifth, top} - {None}
    # The third counts most in finding the nearest quality, then the seventh.
    misses = [sum(3 if i == third else 2 if i == top else 1 for i in wanted ^ set(q.intervals)) for q in QUALITIES]
    quality = misses.index(min(misses))
    tensions |= {name for name, interval in TENSIONS.items() if interval in wanted - set(QUALITIES[quality].intervals)}
    return quality, tuple(name for name in TENSIONS if name in tensions)


@lru_cache(maxsize=1024)
def symbol(chord: Chord | None, key: Key) -> str:
    if chord is None:
        return NO_CHORD
    root, suffix, tensions = _root_name(chord, key), QUALITIES[chord.quality].symbol, list(chord.tensions)
    natural = [tension for tension in tensions if tension.isdigit()]
    if natural and "7" in suffix and suffix != "dim7":
        suffix = suffix.replace("7", tensions.pop(tensions.index(natural[-1])))
    if tensions:
        added = ["add" * tension.isdigit() + tension for tension in tensions]
        suffix += f"({','.join(added)})" if suffix or not added[0].startswith("add") or len(added) > 1 else added[0]
    if chord.bass == chord.root:
        return root + suffix
    flats = 4 if chord.quality in (MAJOR, DOMINANT, MAJOR_SEVENTH, AUGMENTED) else 6
    return f"{root}{suffix}/{note_name(chord.bass, fifths_of(root) - flats)}"


def harte(chord: Chord | None, key: Key) -> str:
    if chord is None:
        return "N"
    shorthand, *degrees = QUALITIES[chord.quality].harte.split()
    degrees += chord.tensions
    bass = DEGREES[(chord.bass - chord.root) % 12]
    bass = "bb7" if (shorthand, bass) == ("dim7", "6") else bass
    return (
        f"{_root_name(chord, key)}:{shorthand}" + f"({','.join(degrees)})" * bool(degrees) + f"/{bass}" * (bass != "1")
    )


def transposed_chord(chord: Chord, semitones: int, key: Key) -> Chord:
    """One that was written down is spelled again, for the new `key`."""
    moved = Chord((chord.root + semitones) % 12, chord.quality, (chord.bass + semitones) % 12, chord.tensions)
    return moved._replace(spelling=chord.spelling and _root_name(moved, key)) if semitones % 12 else chord


def _root_name(chord: Chord, key: Key) -> str:
    suffix = QUALITIES[chord.quality].symbol
    flats = 1 if suffix in SHARPER_ROOTS else 3 if QUALITIES[chord.quality].intervals[1] == 3 else 5
    return chord.spelling or note_name(chord.root, key.sharps - flats)
