"""The ensemble classifier: a few small networks on the same histograms, whose scores are averaged."""

import torch
from torch import Tensor, nn

INPUT_DROPOUT, HIDDEN_DROPOUT = 0.65, 0.35


class Ensemble(nn.Module):
    """(batch, features) to probabilities."""

    centre: Tensor
    spread: Tensor
    temperature: Tensor

    def __init__(self, features: int, classes: int, members: int = 4, width: int = 96) -> None:
        super().__init__()
        self.hidden = nn.Parameter(torch.randn(members, features, width) / (3 * features) ** 0.5)
        self.hidden_bias = nn.Parameter(torch.zeros(members, 1, width))
        self.head = nn.Parameter(torch.randn(members, width, classes) / (3 * width) ** 0.5)
        self.head_bias = nn.Parameter(torch.zeros(members, 1, classes))
        self.register_buffer("centre", torch.zeros(features))
        self.register_buffer("spread", torch.ones(features))
        self.register_buffer("temperature", torch.ones(()))

    def member_scores(self, histograms: Tensor) -> Tensor:
        """(members, batch, classes). In training each member gets a batch of its own."""
        inputs = nn.functional.dropout((histograms - self.centre) / self.spread, INPUT_DROPOUT, self.training)
        hidden = torch.relu(inputs @ self.hidden + self.hidden_bias)
        return nn.functional.dropout(hidden, HIDDEN_DROPOUT, self.training) @ self.head + self.head_bias

    def forward(self, histograms: Tensor) -> Tensor:
        return (self.member_scores(histograms).mean(dim=0) / self.temperature).softmax(dim=1)
