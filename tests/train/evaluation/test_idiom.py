import numpy as np
import pytest

from making import analysed, band, band_file, ode
from tuneit.styles.transcription import transcribe
from tuneit_train.evaluation.halves import other_half
from tuneit_train.evaluation.idiom import idiom


def test_the_network_gets_more_of_the_other_half_than_transposing_does(model):
    hits = other_half(transcribe(analysed(band_file(band(bars=32)), 1)), model.generator("pop"))
    assert hits["chords", "network"].mean() > hits["chords", "transposed"].mean()


def test_a_bass_on_the_fifth_and_one_that_walks_are_measured_as_such():
    def measured(line):
        parts = ode()
        parts[2] = [(start, end, pitch + line[start % len(line)]) for start, end, pitch in parts[2]]
        song = analysed(band_file(parts), 1)
        return {name: np.mean(values) for name, values in idiom(transcribe(song)).items() if len(values)}

    plain, fifths, stepping = measured([0]), measured([7]), measured([0, 2])
    assert (plain["root"], plain["steps"]) == (1, 0) and plain["repeats"] > 0.6
    assert fifths["fifth"] > 0.5 > fifths["root"]
    assert stepping["steps"] == pytest.approx(0.8, abs=0.1)
