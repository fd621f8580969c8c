import numpy as np
import pytest

import tuneit
from making import accompanists, analysed, band, band_file, line, meta, ode, part, player, song_file, transferred
from tuneit.midi.read import parse_midi
from tuneit.music.grid import metres, written_grid
from tuneit.music.skyline import near


def test_a_change_of_metre_starts_a_new_bar():
    changes = [(1, meta(0x58, b"\3\2\x18\x08")), (7, meta(0x58, b"\6\3\x18\x08"))]
    grid = analysed(band_file(band(bars=4), (1, 4), extra=changes)).grid
    assert grid.times[:-1][grid.position == 0].tolist() == [0, 1, 4, 7, 10, 13, 16]


def test_free_time_is_recognised_and_followed(model):
    beats = np.cumsum(1.17 * (1 + 0.08 * np.sin(np.arange(130) / 9)))
    parts = {
        c: [(*np.interp(note[:2], np.arange(130), beats), note[2]) for note in notes]
        for c, notes in band(bars=32).items()
    }
    del parts[9]
    assert not analysed(band_file(band(bars=32))).grid.free_time
    assert analysed(band_file(parts, bpm=120)).grid.free_time
    after = transferred(model, band_file(parts, bpm=120), "classic")
    chord_changes, bass = beats[:128:4], part(after, "Bass")["start"]
    assert np.mean(np.abs(bass[:, None] - chord_changes).min(axis=0) < 0.1) > 0.85
    np.testing.assert_allclose(part(after, "Melody")["start"], [note[0] for note in parts[0]], atol=0.1)


@pytest.mark.parametrize("late", [0.5, 0.6, 0.7])
def test_a_performance_that_starts_between_beats_has_nothing_before_time_zero(model, late):
    parts = {
        c: [(max(1.17 * a - late, 0), 1.17 * b - late, p) for a, b, p in notes if a > 0] for c, notes in band().items()
    }
    assert transferred(model, band_file(parts, bpm=120), "pop").notes["start"].min() == pytest.approx(0, abs=0.1)


def waltz(shift=0):
    tune = line(
        [
            (72, 2),
            (76, 1),
            (79, 3),
            (77, 2),
            (74, 1),
            (76, 3),
            (72, 2),
            (69, 1),
            (67, 2),
            (71, 1),
            (74, 2),
            (71, 1),
            (72, 3),
        ]
        * 2,
        shift,
    )
    chords = [{"C": (36, 55, 60, 64), "G": (43, 55, 59, 62), "F": (41, 57, 60, 65)}[name] for name in "CCGCFGGC" * 2]
    return {
        0: [(shift - 1, shift, 67)] * (shift >= 1) + tune,
        1: [
            (shift + 3 * n + beat, shift + 3 * n + beat + 1, p)
            for n, own in enumerate(chords)
            for beat in (1, 2)
            for p in own[1:]
        ],
        2: [(shift + 3 * n, shift + 3 * n + 1, own[0]) for n, own in enumerate(chords)],
    }


def late_ode(shift):
    parts = {channel: [(a + shift, b + shift, pitch) for a, b, pitch in notes] for channel, notes in ode().items()}
    return parts | {0: [(0, shift, 67)] * (shift in (0.5, 1)) + parts[0]}


def saved(parts, metre):
    return song_file(player("Flute", 0, parts[0], program=73, velocity=96), *accompanists(parts), metre=metre)


@pytest.mark.parametrize(
    ("parts", "metre", "first", "length"),
    [
        (waltz(1), (3, 4), 1, 3),
        (waltz(), None, 0, 3),
        (waltz(), (4, 4), 0, 3),
        (late_ode(0.5), (4, 4), 0.5, 4),
        (late_ode(1), (4, 4), 1, 4),
        (late_ode(1.375), (1, 4), 1.375, 4),
    ],
    ids=["unmarked pickup", "no signature", "wrong signature", "eighth's pickup", "quarter's pickup", "off the grid"],
)
def test_wrong_bars_are_put_right_in_the_output_and_said_to_be(parts, metre, first, length):
    result = tuneit.rewrite(saved(parts, metre), "classic")
    after, expected = parse_midi(result.to_bytes()), first + length * np.arange(16)
    lines = written_grid(after).bar_lines
    assert lines[lines > first - 0.1][:16] == pytest.approx(expected, abs=0.03)
    assert np.mean(near(expected, part(after, "Bass")["start"], 0.03)) > 0.9
    assert part(after, "Melody")["start"] == pytest.approx([note[0] for note in parts[0]], abs=0.01)
    assert f"read in {length}/4" in result.notices[0]


@pytest.mark.parametrize(
    ("parts", "metre"), [(waltz(), (3, 4)), (waltz(3), (3, 4)), (ode(), (4, 4)), (ode(), (2, 4)), (ode(), (2, 2))]
)
def test_a_right_file_is_left_alone(parts, metre):
    result = tuneit.rewrite(saved(parts, metre), "jazz")
    assert metres(parse_midi(result.to_bytes())) == {0: metre} and result.notices == ()


def test_chord_symbols_on_the_bar_lines_vouch_for_them():
    """The waltz's own bars are overruled, unless a symbol starts each of them."""
    parts = waltz()
    symbols = [(4 * bar, meta(0x06, ("C", "G7")[bar % 2].encode())) for bar in range(12)]
    assert analysed(band_file(parts, (4, 4))).bars.metre == (3, 4)
    assert analysed(band_file(parts, (4, 4), extra=symbols)).bars.signatures is None
    in_three = [(3 * bar, meta(0x06, ("C", "G7")[bar % 2].encode())) for bar in range(16)]
    assert analysed(band_file(parts, (4, 4), extra=in_three)).bars.metre == (3, 4)
