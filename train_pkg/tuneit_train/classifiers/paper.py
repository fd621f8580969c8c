"""The paper's four scikit-learn classifiers. Every choice is made on validation data."""

import copy
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from tqdm import trange

from tuneit.music.arrays import Floats, Indices
from tuneit_train.data.phrase_table import PhraseTable

LARGEST_K, LARGEST_DEPTH = 50, 40


@dataclass(frozen=True)
class Fitted:
    model: Any
    settings: dict[str, Any] = field(default_factory=dict)
    # Accuracy for each value, from 1, of the setting that was swept, by split.
    sweep: dict[str, list[float]] = field(default_factory=dict)


def fit_naive_bayes(train: PhraseTable) -> Fitted:
    return Fitted(GaussianNB().fit(train.flat(), train.labels))


def fit_neighbours(train: PhraseTable, validation: PhraseTable) -> Fitted:
    model = KNeighborsClassifier(min(LARGEST_K, len(train.labels))).fit(train.flat(), train.labels)
    # One search for the most neighbours gives the vote of every smaller k.
    nearest = train.labels[model.kneighbors(validation.flat(), return_distance=False)]
    votes = np.eye(len(model.classes_))[nearest].cumsum(axis=1)
    accuracy = (votes.argmax(axis=2) == validation.labels[:, None]).mean(axis=0)
    k = int(accuracy.argmax()) + 1
    return Fitted(model.set_params(n_neighbors=k), {"k": k}, {"validation": accuracy.tolist()})


def fit_forest(train: PhraseTable, validation: PhraseTable, seed: int, trees: int = 100) -> Fitted:
    def grow(depth: int) -> Any:
        forest = RandomForestClassifier(trees, max_depth=depth, random_state=seed, n_jobs=-1)
        return forest.fit(train.flat(), train.labels)

    deepest = grow(LARGEST_DEPTH)
    sweep = {"train": accuracy_by_depth(deepest, train), "validation": accuracy_by_depth(deepest, validation)}
    depth = int(np.argmax(sweep["validation"])) + 1
    return Fitted(deepest if depth == LARGEST_DEPTH else grow(depth), {"depth": depth, "trees": trees}, sweep)


def accuracy_by_depth(forest: Any, table: PhraseTable, priors: Floats | float = 1) -> list[float]:
    """Trees grow greedily, so a deep tree cut off at some depth is a tree grown to that depth."""
    features = table.flat()
    votes = np.zeros((len(features), LARGEST_DEPTH, forest.n_classes_))
    for tree in forest.estimators_:
        paths = tree.decision_path(features, check_input=False)
        reached = np.minimum(paths.indptr[:-1, None] + np.arange(1, LARGEST_DEPTH + 1), paths.indptr[1:, None] - 1)
        votes += tree.tree_.value[paths.indices[reached], 0]
    return ((votes * priors).argmax(axis=2) == table.labels[:, None]).mean(axis=0).tolist()


def fit_perceptron(train: PhraseTable, validation: PhraseTable, seed: int, epochs: int) -> Fitted:
    model = MLPClassifier((1000,), batch_size=min(400, len(train.labels)), random_state=np.random.RandomState(seed))
    features, held_out, classes = train.flat(), validation.flat(), np.unique(train.labels)
    accuracy: list[float] = []
    for _ in trange(epochs, desc="mlp", unit="epoch", disable=None):
        model.partial_fit(features, train.labels, classes=classes)
        accuracy.append(float(np.mean(genre_accuracy(model.predict(held_out), validation.labels))))
        if accuracy[-1] == max(accuracy):
            best, best_epoch = copy.deepcopy(model), len(accuracy)
    return Fitted(best, {"epoch": best_epoch, "epochs": epochs}, {"validation": accuracy})


def genre_accuracy(predicted: Indices, labels: Indices) -> Floats:
    return np.bincount(labels, predicted == labels) / np.bincount(labels)
