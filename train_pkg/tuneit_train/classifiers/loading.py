"""A classifier's run folder, read back."""

from pathlib import Path

from tuneit.errors import TuneitError
from tuneit_train.networks.cnn import GenreNet
from tuneit_train.networks.ensemble import Ensemble
from tuneit_train.runs import WEIGHTS, load_tensors, read_run


def load_cnn(run: Path) -> tuple[GenreNet, list[str]]:
    description = read_run(run)
    if description["kind"] != "cnn":
        raise TuneitError(f"{run}: not the run of a CNN classifier")
    network = GenreNet(len(description["genres"]))
    network.load_state_dict(load_tensors(run / WEIGHTS))
    return network.eval().requires_grad_(False), description["genres"]


def load_ensemble(run: Path) -> Ensemble:
    weights = load_tensors(run / WEIGHTS)
    members, features, width = weights["hidden"].shape
    network = Ensemble(features, weights["head"].shape[-1], members, width)
    network.load_state_dict(weights)
    return network.eval().requires_grad_(False)
