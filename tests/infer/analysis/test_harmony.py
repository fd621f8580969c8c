from making import ODE
from tuneit.analysis.chart import analyse
from tuneit.batch.sources import read_midi
from tuneit.music.chords import CHORD_ROOT


def test_the_chords_of_a_known_tune_are_found():
    harmony = analyse(read_midi(ODE)).chart.harmony
    assert CHORD_ROOT[harmony["chord"][:16:2]].tolist() == [2, 2, 9, 9, 2, 2, 2, 9]
