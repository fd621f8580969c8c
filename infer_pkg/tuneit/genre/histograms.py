"""What the ensemble classifier hears: histograms of a song's instruments, drums, timing, lines and harmony.

Trained ensembles depend on every bin here, and on `profile_key`.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tuneit.analysis.beats import grid_offset
from tuneit.analysis.chroma import time_in_frames
from tuneit.genre.facts import profile_key, quarter_seconds
from tuneit.music import general_midi as gm
from tuneit.music.array_tools import distinct, is_in, stable_order
from tuneit.music.arrays import Features, Floats, Indices, Mask, Notes, Times
from tuneit.music.chords import CHORD_TONES, HEARD_QUALITIES
from tuneit.music.grid import main_metre, metres
from tuneit.music.piano_roll import PHRASE_BEATS, PHRASE_STEPS, STEPS_PER_BEAT, is_played, sixteenths, sounding
from tuneit.music.skyline import CHORD_SPREAD
from tuneit.music.song import Song, controller, require_notes

HALF_LIFE = 4.0  # phrases: one that far away counts half as much as the phrase itself
SAME_BAND = 0.25  # the least cosine between two phrases' instruments
DOUBT = 4.0  # added to each histogram's total, so that a few notes do not count as a habit

FAMILIES = BASS, GUITAR, KEYS, SUSTAINED, WINDS, SYNTHS = range(6)
FAMILY_OF_PROGRAM = np.repeat(
    [KEYS, GUITAR, BASS, SUSTAINED, WINDS, SYNTHS, GUITAR, SUSTAINED, KEYS], [24, 8, 8, 16, 24, 24, 4, 4, 16]
)
LEFT_HAND = 52  # without a bass player, the notes under this pitch are the bass
DRUM_GROUPS = gm.KICKS, gm.SNARES, (42, 44), (46,), (51, 53, 59), (*gm.TOMS, *gm.CRASHES)
GROUP_OF_DRUM = np.array(
    [next((n for n, own in enumerate(DRUM_GROUPS) if key in own), len(DRUM_GROUPS)) for key in range(128)]
)
LOWEST_DRUM, DRUM_KEYS, HITS_A_BAR = 27, 61, 8
FOR_ROOT_IN_BASS = 0.1  # added to the cosine between a chord and what sounds

# The edges of bins.
QUARTERS = (0.09, 0.145, 0.2, 0.29, 0.42, 0.58, 0.71, 0.87, 1.2, 1.75, 2.5, 3.5)
SECONDS = tuple(np.geomspace(0.06, 1.4, 13))
TEMPOS = tuple(np.geomspace(60, 220, 17))
ARTICULATIONS = (0.2, 0.4, 0.6, 0.8, 0.95, 1.05, 1.5)
ACCENTS = (-24, -12, -4, -0.5, 0.5, 4, 12)
LATENESS = (-0.06, -0.02, -0.002, 0.002, 0.02, 0.06)
MOVES = (-4.5, -2.5, -0.5, 0.5, 2.5, 4.5)
BAR_LENGTHS = (1.75, 2.5, 3.5, 4.5)
REPEAT_LAGS = (1, 2, 3, 4, 8, 12, 16, 32)  # in quarter notes


@dataclass(frozen=True, eq=False)
class Clock:
    """Where times fall in a song's phrases and bars."""

    offset: float
    signature_times: Times
    bar: float  # in quarter notes
    phrases: int

    def place(self, times: Times) -> Times:
        """In quarter notes since the last time signature."""
        latest = self.signature_times[1:].searchsorted(times + 1 / 8, "right") if len(self.signature_times) > 1 else 0
        return times - self.offset - self.signature_times[latest]

    def in_bar(self, times: Times) -> Indices:
        """The nearest of 16 places: sixteenths, which go round twice in a longer bar."""
        return np.rint(self.place(times) * STEPS_PER_BEAT).astype(int) % max(round(self.bar * STEPS_PER_BEAT), 1) % 16

    def in_beat(self, times: Times, places: int) -> Indices:
        return np.rint(self.place(times) * places).astype(int) % places

    def phrase(self, times: Times) -> Indices:
        return np.minimum(((times + 1 / 8) / PHRASE_BEATS).astype(int), self.phrases - 1)


@dataclass(frozen=True, eq=False)
class Tally:
    """Counts some events by phrase, with a histogram of its own for each kind of event."""

    cell: Indices  # of each event: its phrase and its kind
    phrases: int
    kinds: int

    @staticmethod
    def of(clock: Clock, times: Times, kind: Indices | int = 0, kinds: int = 1) -> "Tally":
        return Tally(clock.phrase(times) * kinds + kind, clock.phrases, kinds)

    def count(self, values: Indices | Mask, bins: int, weights: Floats | Mask | None = None) -> Features:
        """(phrases, kinds, bins). Values beyond the bins count in the first or the last."""
        cells = self.cell * bins + (values if values.dtype == bool else np.minimum(np.maximum(values, 0), bins - 1))
        counts = np.bincount(cells, weights, self.phrases * self.kinds * bins)
        return counts.astype(np.float32).reshape(self.phrases, self.kinds, bins)

    def between(self, values: Floats | Indices, edges: tuple[float, ...]) -> Features:
        return self.count(np.searchsorted(edges, values), len(edges) + 1)


def phrase_histograms(song: Song) -> tuple[Indices, Features]:
    """The numbers of the phrases that hold music, and (phrases, features) for each with its surroundings."""
    drums = song.notes.compress(song.notes["drum"])
    if not len(drums):
        require_notes(song)
    notes = song.pitched
    numbers = _played(notes if len(notes) else drums)
    signatures, end = metres(song), float(song.notes["start"][-1]) + 1
    top, bottom = main_metre(signatures, end)
    phrases = max(int(end // PHRASE_BEATS), int(numbers[-1])) + 1
    clock = Clock(grid_offset(song), np.array(list(signatures)), 4 * top / bottom, phrases)
    tonic = profile_key(notes).tonic
    programs = _programs(notes, clock)
    counts = [
        programs,
        *_song(song, clock),
        *_drums(drums, clock),
        *_players(song, clock, tonic),
        *_harmony(notes, clock, tonic),
    ]

    by_phrase = np.concatenate([own.reshape(phrases, -1) for own in counts], axis=1)
    around = _surroundings(numbers, programs, drums, clock) @ by_phrase
    sizes = np.concatenate([np.full(own.shape[1], own.shape[2]) for own in counts])
    totals = np.add.reduceat(around, np.cumsum(sizes) - sizes, axis=1)
    return numbers, np.sqrt(around / np.repeat(totals + DOUBT, sizes, axis=1))


def _played(notes: Notes) -> Indices:
    heard = sixteenths(notes)
    stop = heard["step"] + heard["length"]
    sounds = sounding(heard["step"], stop, np.zeros_like(stop), -(-int(stop.max()) // PHRASE_STEPS) * PHRASE_STEPS, 1)
    return np.flatnonzero(is_played(sounds.reshape(-1, 1, PHRASE_STEPS, 1) > 0))


def _surroundings(numbers: Indices, programs: Features, drums: Notes, clock: Clock) -> Floats:
    """(numbers, phrases): how much each phrase counts. One with other instruments, as in a medley, does not."""
    hits = np.bincount(clock.phrase(drums["start"]), minlength=clock.phrases)
    band = np.sqrt(np.column_stack([programs[:, 0], hits / HITS_A_BAR]))
    band /= np.maximum(np.linalg.norm(band, axis=1, keepdims=True), 1e-9)
    distance = np.abs(numbers[:, None] - np.arange(clock.phrases))
    is_heard = (band[numbers] @ band.T > SAME_BAND) & (distance < 20 * HALF_LIFE)
    return (is_heard * 0.5 ** (distance / HALF_LIFE)).astype(np.float32)


def _programs(notes: Notes, clock: Clock) -> Features:
    """In how many bars of 4/4 each program plays."""
    bars = ((notes["start"] + 1 / 8) / 4).astype(int)
    bars, programs = np.divmod(distinct(bars * 128 + notes["program"]), 128)
    return Tally.of(clock, 4.0 * bars).count(programs, gm.UNPITCHED.start)


def _song(song: Song, clock: Clock) -> Iterator[Features]:
    starts, seconds = song.notes["start"], quarter_seconds(song)
    every = Tally.of(clock, starts)
    yield every.count(song.notes["drum"], 2)
    size = every.count(np.zeros(len(starts), int), 1)
    # A tempo also counts in the neighbouring bins, since near tempos are alike.
    yield size * np.exp(-np.square(np.log(60 / seconds / np.array(TEMPOS)) / 0.08)).astype(np.float32)
    yield size * (np.arange(len(BAR_LENGTHS) + 1) == np.searchsorted(BAR_LENGTHS, clock.bar))
    controls = song.controls
    bends = controls["time"][(controls["kind"] == gm.PITCH_BEND) & (controls["data2"] != gm.BEND_CENTRE >> 7)]
    beats = distinct(np.floor(starts))
    for times in (bends, controller(controls, gm.SUSTAIN)["time"]):
        yield Tally.of(clock, beats).count(is_in(beats, np.floor(times)), 2)


def _drums(drums: Notes, clock: Clock) -> Iterator[Features]:
    start, group = drums["start"], GROUP_OF_DRUM[drums["pitch"]]
    kit, groups = Tally.of(clock, start), Tally.of(clock, start, group, len(DRUM_GROUPS) + 1)
    yield kit.count(drums["pitch"] - LOWEST_DRUM, DRUM_KEYS)
    yield kit.count(drums["program"] // 8, 7)
    yield kit.between(_lateness(start, clock), LATENESS)
    yield groups.count(clock.in_bar(start), 16)
    yield groups.count(clock.in_beat(start, 12), 12)
    yield groups.between(_accents(drums, drums["pitch"]), ACCENTS)
    yield from _repeats(drums, kit)


def _players(song: Song, clock: Clock, tonic: int) -> Iterator[Features]:
    notes = song.pitched
    family = FAMILY_OF_PROGRAM[notes["program"]]
    if not (family == BASS).any():
        family[notes["pitch"] < LEFT_HAND] = BASS
    player = notes["part"] * len(FAMILIES) + family
    order = stable_order(player)
    notes, family, player = notes.take(order), family[order], player[order]
    start, pitch = notes["start"], notes["pitch"].astype(int)

    every, families = Tally.of(clock, start), Tally.of(clock, start, family, len(FAMILIES))
    is_new_player = np.diff(player, prepend=-1) != 0
    yield every.count(family, len(FAMILIES))
    yield every.count(notes["velocity"] // 16, 8)
    yield every.between(_lateness(start, clock), LATENESS)
    yield families.count((pitch - 24) // 6, 12)
    yield families.count((pitch - tonic) % 12, 12)
    yield families.between(_accents(notes, player), ACCENTS)
    yield from _repeats(notes, every)

    # From here on, notes that a player strikes together are one chord.
    is_first = is_new_player | (np.diff(start, prepend=-1) > CHORD_SPREAD)
    chord, firsts = np.cumsum(is_first) - 1, np.flatnonzero(is_first)
    lowest, highest = np.minimum.reduceat(pitch, firsts), np.maximum.reduceat(pitch, firsts)
    above = pitch - lowest[chord]
    yield families.count(np.where(above > 0, (above - 1) % 12 + 1, 0), 13)

    family, start, length = family[firsts], start[firsts], (notes["end"] - start)[firsts]
    chords = Tally.of(clock, start, family, len(FAMILIES))
    gap = np.diff(start, append=np.inf)
    gap[gap <= 0] = np.inf
    yield chords.count(np.bincount(chord) - 1, 5)
    yield chords.count(clock.in_bar(start), 16)
    yield chords.count(clock.in_beat(start, 12), 12)
    yield chords.between(length, QUARTERS)
    yield chords.between(gap, QUARTERS)
    yield chords.between(length / gap, ARTICULATIONS)

    line = np.where(family == BASS, lowest, highest)
    move = np.diff(line, append=line[-1:])
    size, kinds = np.searchsorted(MOVES, move), len(MOVES) + 1
    yield chords.count(move + 13, 27)
    yield Tally.of(clock, start, family == BASS, 2).count(size * kinds + np.roll(size, 1), kinds**2)
    yield Tally.of(clock, start, family == BASS, 2).between(gap * quarter_seconds(song), SECONDS)
    yield Tally.of(clock, start).count(clock.in_beat(start, 24), 24)


def _harmony(notes: Notes, clock: Clock, tonic: int) -> Iterator[Features]:
    """By half note: the chord that fits best, and the pitch classes that sound above its root."""
    halves, pitch = clock.phrases * PHRASE_BEATS // 2, notes["pitch"].astype(int)
    start = np.maximum(notes["start"] - clock.offset, 0) / 2
    end = start + np.clip(notes["end"] - notes["start"], 1 / 4, 8) / 2
    chroma = np.sqrt(time_in_frames(start, end, pitch % 12, halves))
    is_low = pitch < LEFT_HAND
    low = time_in_frames(start[is_low], end[is_low], pitch[is_low] % 12, halves)
    played = np.flatnonzero(chroma.max(axis=1) > 0.3)
    chroma, low = chroma[played] / np.linalg.norm(chroma[played], axis=1, keepdims=True), low[played]
    tones = CHORD_TONES[: 12 * HEARD_QUALITIES]
    match = chroma @ (tones / np.sqrt(tones.sum(axis=1, keepdims=True))).T
    in_bass = low / np.maximum(low.max(axis=1, keepdims=True), 0.1)
    best = (match + FOR_ROOT_IN_BASS * np.tile(in_bass, HEARD_QUALITIES)).argmax(axis=1)
    quality, root = np.divmod(best, 12)
    degree, is_minor = (root - tonic) % 12, tones[best, (root + 3) % 12]
    is_heard = chroma > 0.3 * chroma.max(axis=1, keepdims=True)

    tally = Tally.of(clock, 2.0 * played)
    yield tally.count(quality, HEARD_QUALITIES)
    yield tally.count(((match.max(axis=1) - 0.6) * 25).astype(int), 10)
    yield tally.count(is_heard.sum(axis=1) - 1, 10)
    yield tally.count(2 * degree + is_minor, 24)
    yield tally.count((low.argmax(axis=1) - root) % 12, 12, low.max(axis=1) > 0)
    yield tally.count(4 * ((root - np.roll(root, 1)) % 12) + 2 * is_minor + np.roll(is_minor, 1), 48)
    for lag in (1, 2, 4, 8, 16):
        yield tally.count(((chroma * np.roll(chroma, lag, axis=0)).sum(axis=1) ** 2 * 6).astype(int), 6)
    half, pitch_class = np.nonzero(is_heard)
    yield Tally.of(clock, 2.0 * played[half], is_minor[half], 2).count((pitch_class - root[half]) % 12, 12)


def _lateness(times: Times, clock: Clock) -> Times:
    """After the nearest sixteenth or triplet."""
    place = clock.place(times)
    straight, triplet = (own - np.floor(own) - 0.5 for own in (4 * place + 0.5, 3 * place + 0.5))
    return np.where(np.abs(straight / 4) < np.abs(triplet / 3), straight / 4, triplet / 3)


def _accents(notes: Notes, player: Indices) -> Floats:
    """Each note's velocity above its player's mean."""
    means = np.bincount(player, notes["velocity"]) / np.maximum(np.bincount(player), 1)
    return notes["velocity"] - means[player]


def _repeats(notes: Notes, tally: Tally) -> Iterator[Features]:
    """For each lag, whether the same pitch was struck that long before."""
    step = np.rint(notes["start"] * STEPS_PER_BEAT).astype(int) + max(REPEAT_LAGS) * STEPS_PER_BEAT
    cells, struck = 128 * step + notes["pitch"], np.zeros(128 * (step.max(initial=0) + 1), bool)
    struck[cells] = True
    for lag in REPEAT_LAGS:
        yield tally.count(struck[cells - 128 * lag * STEPS_PER_BEAT], 2)
