"""How much of the random forest's shortfall against the paper comes from method and data, on Brunner's phrases.

Usage: python benchmarks/forest_gap.py DATA
"""

import json
import sys
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from tuneit_train.classifiers.paper import LARGEST_DEPTH, accuracy_by_depth
from tuneit_train.data.dataset import SPLITS, Dataset
from tuneit_train.data.phrase_table import load_phrases

# Classic and jazz phrases in the whole data set, from Brunner et al. Our copy's training sets are cut to equal size.
WHOLE_SET = np.array([16_545, 12_341])


def main(folder):
    train, validation, test = (load_phrases(Dataset(Path(folder)), ["classic", "jazz"], split) for split in SPLITS)
    # As the paper does: no validation split, and the depth that is best on the test set.
    features, labels = np.concatenate([train.flat(), validation.flat()]), np.append(train.labels, validation.labels)
    forest, result = RandomForestClassifier(max_depth=LARGEST_DEPTH, random_state=0, n_jobs=-1, warm_start=True), {}
    for trees in (100, 300):
        forest.set_params(n_estimators=trees).fit(features, labels)
        for name, priors in (("equal genres", 1), ("the whole set's shares", WHOLE_SET)):
            accuracy = accuracy_by_depth(forest, test, priors)
            result[f"{trees} trees, {name}"] = {
                "depth": int(np.argmax(accuracy)) + 1,
                "test": round(100 * max(accuracy), 2),
            }
    print(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
