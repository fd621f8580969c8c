"""Muon (Jordan et al., 2024), with AdamW's step size as in Liu et al. (2025).

torch's own works in bfloat16, which many CPUs emulate at a seventh of the speed.
"""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


def muon_and_adam(network: nn.Module, weight_decay: float) -> list[torch.optim.Optimizer]:
    """One for the network's matrices, and one for the rest."""
    matrices = [layer.weight for layer in network.modules() if isinstance(layer, nn.Linear) and layer.out_features > 1]
    others = [weights for weights in network.parameters() if all(weights is not matrix for matrix in matrices)]
    return [Muon(matrices, weight_decay), torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.0)]


class Muon(torch.optim.Optimizer):
    """For matrices only: momentum, with every singular value of the step brought near one."""

    def __init__(self, matrices: Iterable[Tensor], weight_decay: float, momentum: float = 0.95) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay, "momentum": momentum})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for weights in group["params"]:
            average = self.state[weights].setdefault("average", torch.zeros_like(weights))
            average.lerp_(weights.grad, 1 - group["momentum"])
            direction = _orthogonal(weights.grad.lerp(average, group["momentum"]))
            weights.mul_(1 - group["lr"] * group["weight_decay"])
            weights.sub_(direction, alpha=0.2 * group["lr"] * max(weights.shape) ** 0.5)


def _orthogonal(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    a, b, c = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = a * matrix + (b * gram + c * gram @ gram) @ matrix
    return matrix
