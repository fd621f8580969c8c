"""Small MIDI files and songs, made byte by byte so that no test depends on the writer that it checks."""

import struct
from pathlib import Path

import numpy as np

import tuneit
from tuneit.analysis.analyse import analyse
from tuneit.arranger.arranger import arrange
from tuneit.arranger.settings import Settings, choices
from tuneit.midi.read import parse_midi
from tuneit.midi.write import midi_bytes
from tuneit.runtime.model import shipped_model

EXAMPLES = Path(__file__).parent.parent / "examples"
ODE, SAINTS, GREENSLEEVES = (EXAMPLES / f"{name}.mid" for name in ("ode-to-joy", "saints", "greensleeves"))
END = b"\x00\xff\x2f\x00"
SCALE = [60, 62, 64, 65, 67, 69, 71, 72]


def varint(value):
    groups = [value & 0x7F]
    while value := value >> 7:
        groups.append(value & 0x7F | 0x80)
    return bytes(groups[::-1])


def meta(kind, payload):
    return bytes([0xFF, kind]) + varint(len(payload)) + payload


def tempo(beats_a_minute):
    return meta(0x51, round(6e7 / beats_a_minute).to_bytes(3))


def chunk(body, name=b"MTrk", length=None):
    return name + struct.pack(">I", len(body) if length is None else length) + body


def midi(*chunks, kind=1, division=96, count=None):
    return chunk(
        struct.pack(">HHH", kind, len(chunks) if count is None else count, division & 0xFFFF), b"MThd"
    ) + b"".join(chunks)


def played(*pitches, ticks=96):
    return b"".join(bytes([0, 0x90, pitch, 80]) + varint(ticks) + bytes([0x80, pitch, 0]) for pitch in pitches)


def track(events, division=480):
    """From (quarter notes, bytes) pairs."""
    body, now = b"", 0
    for time, message in sorted(events, key=lambda event: round(event[0] * division)):
        body += varint(round(time * division) - now) + message
        now = round(time * division)
    return chunk(body + END)


def keys(notes, channel, velocity=80, note_offs=True):
    """From (start, end, pitch) or (start, end, pitch, velocity)."""
    offs = [(note[1], bytes([(0x80 if note_offs else 0x90) | channel, note[2], 0])) for note in notes]
    return offs + [(note[0], bytes([0x90 | channel, note[2], (*note, velocity)[3]])) for note in notes]


def band(seed=0, bars=16, bar=4.0, swing=0.5, unit=0.5):
    """Channel to notes: a random tune in C over block chords, a bass and a hi-hat."""
    rng, parts, degree = np.random.default_rng(seed), {0: [], 1: [], 2: [], 9: []}, 4

    def swung(time):
        return time + (swing - 0.5) * (time % 1 == 0.5)

    for number in range(bars):
        start, root = number * bar, (0, 3, 4, 0, 5, 3, 4, 0)[number % 8]
        triad = [SCALE[(root + step) % 7] for step in (0, 2, 4)]
        for time in np.arange(start, start + bar, unit):
            degree = int(np.clip(degree + rng.choice([-1, 1, 2, -2]), 0, 7))
            pitch = 12 + (SCALE[degree] if time % 1 else int(rng.choice(triad)))
            parts[0].append((swung(time), swung(time + unit), pitch))
            parts[9].append((swung(time), swung(time) + 0.125, 42))
        for time in np.arange(start, start + bar, bar / 2):
            parts[1] += [(time, time + bar / 2, pitch - 12 * (pitch > 65)) for pitch in triad]
            parts[2].append((time, time + bar / 2, triad[0] - 24))
    return parts


def broken_chords(parts):
    parts[1] = [(start + n % 3 / 2, start + n % 3 / 2 + 0.5, pitch) for n, (start, _, pitch) in enumerate(parts[1])]
    return parts


def band_file(parts, metre=(4, 4), bpm=140, extra=(), division=480):
    signature = meta(0x58, bytes([metre[0], metre[1].bit_length() - 1, 24, 8]))
    tracks = [track(keys(notes, channel), division) for channel, notes in parts.items()]
    return midi(track([(0, tempo(bpm)), (0, signature), *extra], division), *tracks, division=division)


def analysed(data, *melody_from):
    return analyse(parse_midi(data), shipped_model(), melody_from)


def transferred(model, data, genre, **settings):
    """The written file, read back."""
    analysis = analyse(parse_midi(data), model, choices("melody_track", settings.get("melody_track")))
    return parse_midi(midi_bytes(arrange(analysis, model.generator(genre), Settings(**settings)).song))


def part(song, name):
    return song.notes[np.isin(song.notes["track"], [number for number, own in song.track_names.items() if own == name])]


def rows(notes, *fields):
    return sorted(notes[list(fields or ("start", "end", "pitch"))].tolist())


def listing(root):
    return sorted(path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file())


def backing(song):
    return np.concatenate([part(song, "Accompaniment"), part(song, "Bass")])


def ode(transpose=0):
    """The tune of the Ode to Joy in C, over held chords and a bass: channel to notes."""
    first = [(76, 1), (76, 1), (77, 1), (79, 1), (79, 1), (77, 1), (76, 1), (74, 1), (72, 1), (72, 1), (74, 1), (76, 1)]
    half, whole = [*first, (76, 1.5), (74, 0.5), (74, 2)], [*first, (74, 1.5), (72, 0.5), (72, 2)]
    middle = [(74, 1), (74, 1), (76, 1), (72, 1), (74, 1), (76, 0.5), (77, 0.5), (76, 1), (72, 1)]
    middle += [(74, 1), (76, 0.5), (77, 0.5), (76, 1), (74, 1), (72, 1), (74, 1), (67, 2)]
    chords = [{"C": (36, 55, 60, 64), "G": (43, 55, 59, 62)}[name] for name in "CCGGCCCGCCGGCCGCGCGCGGCGCCGGCCGC"]
    return {
        0: [(a, b, pitch + transpose) for a, b, pitch in line([*half, *whole, *middle, *whole])],
        1: [(2 * n, 2 * n + 2, pitch) for n, chord in enumerate(chords) for pitch in chord[1:]],
        2: [(n, n + 1, chords[n // 2][0]) for n in range(64)],
    }


def line(pitches_and_lengths, start=0):
    ends = start + np.cumsum([length for _, length in pitches_and_lengths])
    return [
        (float(end - length), float(end), pitch) for end, (pitch, length) in zip(ends, pitches_and_lengths, strict=True)
    ]


def rock_beat(bars=16):
    hats = [(n / 2, n / 2 + 0.25, 42) for n in range(8 * bars)]
    return hats + [(n, n + 0.25, (36, 38)[n % 2]) for n in range(4 * bars)]


def player(name, channel, notes, *setup, program=None, velocity=80):
    """A track's events. `setup` is (time, bytes) pairs, or bytes for time 0."""
    named = [meta(0x03, name.encode())] * bool(name) + [bytes([0xC0 | channel, program or 0])] * (program is not None)
    timed = [event if isinstance(event, tuple) else (0, event) for event in (*named, *setup)]
    return timed + keys(notes, channel, velocity)


def song_file(*players, head=(), metre=(4, 4), division=480):
    signature = [(0, meta(0x58, bytes([metre[0], metre[1].bit_length() - 1, 24, 8])))] if metre else []
    tracks = [[(0, tempo(110)), *signature, *head], *players]
    return midi(*(track(events, division) for events in tracks), division=division)


def accompanists(parts=None):
    parts = parts or ode()
    return player("Piano", 1, parts[1], program=0, velocity=64), player("Bass", 2, parts[2], program=33)


def trio(*more, **options):
    return song_file(player("Flute", 0, ode()[0], program=73, velocity=96), *accompanists(), *more, **options)


def control(channel, number, value, time=0):
    return time, bytes([0xB0 | channel, number, value])


def parameter(channel, number, value, time=0):
    return control(channel, 101, 0, time), control(channel, 100, number, time), control(channel, 6, value, time)


def bend(channel, offset, time=0):
    return time, bytes([0xE0 | channel, (offset + 8192) % 128, (offset + 8192) // 128])


def rewritten(data, genre="classic", **options):
    return parse_midi(tuneit.rewrite(data, genre, model=shipped_model(), **options).to_bytes())


def tune_of(data, **options):
    """The pitches on the output's Melody track."""
    return part(rewritten(data, **options), "Melody")["pitch"].tolist()


TUNE = [pitch for _, _, pitch in ode()[0]]
