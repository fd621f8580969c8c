import numpy as np

from tuneit_train.classifiers.fit_cnn import cnn_probabilities, fit_cnn
from tuneit_train.data.phrase_table import PhraseTable
from tuneit_train.hardware import find_hardware


def test_only_without_transposing_does_the_cnn_tell_close_registers_apart():
    cells = np.zeros((2, 64, 84), np.uint8)
    cells[0, :, 35] = cells[1, :, 36] = 2
    table, hardware = PhraseTable(cells, np.arange(2), np.arange(2)), find_hardware("cpu")
    fixed, moved = (cnn_probabilities(fit_cnn(table, 25, most, 0, hardware), table).diagonal() for most in (0, 7))
    assert fixed.min() > 0.85 > moved.max()
