import numpy as np

from making import analysed, band, band_file
from tuneit.styles.band_notes import BASS
from tuneit.styles.transcription import transcribe
from tuneit_train.data.dataset import Entry
from tuneit_train.styles.mining import find_candidates

RIFF = (0, 0.25, 0.75, 1.25, 2.75, 3.25, 3.75)


def song(seed, rhythm):
    parts = band(seed)
    parts[2] = [(start + time, start + time + 0.25, pitch) for start, _, pitch in parts[2][::2] for time in rhythm]
    del parts[9]
    return transcribe(analysed(band_file(parts), 1))


def test_a_pattern_is_taken_only_if_three_unrelated_songs_have_its_like():
    def riffs(groups):
        songs = [(Entry("", f"plain {n}", "", "", 100 + n), song(n, (0, 2))) for n in range(4)]
        songs += [(Entry("", "riff", "", "", group), song(n, RIFF)) for n, group in enumerate(groups)]
        return [own.style for own in find_candidates(songs) if own.style.name == "riff"]

    assert not riffs([1, 1, 1, 1]) and not riffs([1, 2, 3])
    notes = riffs([1, 2, 3, 4])[0].notes
    assert set(notes["tick"][notes["part"] == BASS] % 48) == set(np.multiply(RIFF, 12))
