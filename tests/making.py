"""Small MIDI files and songs, made byte by byte so that no test depends on the writer that it checks."""

import struct
from pathlib import Path

import numpy as np

from tuneit.analysis.chart import analyse
from tuneit.arranger.arranger import arrange
from tuneit.arranger.settings import Settings
from tuneit.midi.read import parse_midi
from tuneit.midi.write import midi_bytes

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
    return chunk(struct.pack(">HHh", kind, len(chunks) if count is None else count, division), b"MThd") + b"".join(
        chunks
    )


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


def transferred(model, data, genre, **settings):
    """The written file, read back."""
    return parse_midi(
        midi_bytes(
            arrange(
                analyse(parse_midi(data), settings.get("melody_track")), model.generator(genre), Settings(**settings)
            )
        )
    )


def part(song, name):
    return song.notes[np.isin(song.notes["track"], [number for number, own in song.track_names.items() if own == name])]


def rows(notes, *fields):
    return sorted(notes[list(fields or ("start", "end", "pitch"))].tolist())


def listing(root):
    return sorted(path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file())


def backing(song):
    return np.concatenate([part(song, "Accompaniment"), part(song, "Bass")])
