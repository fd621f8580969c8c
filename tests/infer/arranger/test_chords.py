import numpy as np

from making import band_file, part, rewritten


def held(*chords, beats=4):
    """A tune, chords and a bass from (bass, chord) pairs."""
    spans = [(beats * n, beats * n + beats, *own) for n, own in enumerate(chords * 4)]
    return {
        0: [(time, time + 1, chord[time % 3] + 12) for a, b, _, chord in spans for time in range(a, b)],
        1: [(a, b, pitch) for a, b, _, chord in spans for pitch in chord],
        2: [(a, b, bass) for a, b, bass, _ in spans],
    }


def bass_at_bar_lines(parts, genre="pop", style="eight-beat"):
    bass = part(rewritten(band_file(parts, bpm=100), genre, style=style), "Bass")
    return (bass["pitch"][np.searchsorted(bass["start"], np.arange(4) * 4 + 16.1) - 1] % 12).tolist()


def test_a_bass_line_that_steps_through_an_inversion_stays_and_a_stray_inversion_goes():
    c, g, a_minor, f = (60, 64, 67), (59, 62, 67), (60, 64, 69), (60, 65, 69)
    assert bass_at_bar_lines(held((48, c), (47, g), (45, a_minor), (41, f))) == [0, 11, 9, 5]
    assert bass_at_bar_lines(held((48, c), (38, g), (45, a_minor), (41, f))) == [0, 7, 9, 5]


def test_a_typed_chord_is_played_from_its_own_eighth_with_its_own_bass():
    tune = band_file({0: [(n, n + 1, 79) for n in range(32)]}, bpm=100)
    bass = part(
        rewritten(tune, "pop", chart="Pickup: none\n| C | C | C . . Eb/Bb . . . . | C | C | C | C | C |"), "Bass"
    )
    assert bass["pitch"][np.abs(bass["start"] - 9.5) < 0.1] % 12 == [10]


def test_a_pianist_inverts_a_chord_to_move_the_bass_by_step():
    c, g, a_minor, f = (60, 64, 67), (59, 62, 67), (60, 64, 69), (60, 65, 69)
    assert bass_at_bar_lines(held((48, c), (43, g), (45, a_minor), (41, f)), "classic", "alberti")[:3] == [0, 11, 9]


def test_a_stride_pianist_starts_a_dominant_on_its_fifth():
    c, a_minor, f, g7 = (60, 64, 67), (60, 64, 69), (60, 65, 69), (59, 62, 65, 67)
    song = rewritten(band_file(held((48, c), (45, a_minor), (41, f), (43, g7)), bpm=100), "ragtime", style="rag")
    bass = part(song, "Bass")
    assert (bass["pitch"][np.searchsorted(bass["start"], [27.9, 31.9])] % 12).tolist() == [2, 0]
