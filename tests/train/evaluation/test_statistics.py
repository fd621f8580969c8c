import numpy as np
import pytest

from tuneit_train.evaluation.statistics import frechet_distances, mean_with_interval


def test_frechet_distance_of_known_gaussians():
    goal, wider = (np.zeros(2), np.eye(2)), (np.array([3.0, 4]), 4 * np.eye(2))
    assert frechet_distances(goal, [wider, goal]) == pytest.approx([25 + 2, 0])


def test_intervals_resample_songs_not_phrases():
    value, low, high = mean_with_interval([np.ones(500), np.zeros(500)] * 2)
    assert value == 0.5 and high - low > 0.5
