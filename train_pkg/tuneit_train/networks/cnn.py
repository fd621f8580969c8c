"""The convolutional classifier. It gives the same answer in every key, so pitch alone cannot fool it."""

import torch
from torch import Tensor, nn

from tuneit.music.piano_roll import PHRASE_BEATS, STEPS_PER_BEAT
from tuneit_train.networks.folding import OCTAVES, FoldedBlock, fold


class GenreNet(nn.Module):
    """(batch, 2, 64, 84) to class scores."""

    def __init__(self, classes: int, width: int = 48, features: int = 64) -> None:
        super().__init__()
        self.embed = nn.Linear(2 * STEPS_PER_BEAT * OCTAVES, width)
        self.harmony = nn.Sequential(FoldedBlock(width, 1), FoldedBlock(width, 2))
        # From here on the pitch classes are pooled, which makes depth in time twelve times cheaper.
        self.gather = nn.Linear(2 * width, 2 * width)
        self.rhythm = nn.ModuleList(nn.Conv1d(2 * width, 2 * width, 3, padding=d, dilation=d) for d in (1, 2, 4))
        self.summary = nn.Linear(4 * width, features)
        self.head = nn.Linear(features, classes)

    def features(self, roll: Tensor) -> Tensor:
        cells = self.harmony(torch.relu(self.embed(fold(roll).flatten(0, 2)))).unflatten(0, (-1, PHRASE_BEATS, 12))
        beats = self.gather(torch.cat([cells.mean(dim=2), cells.amax(dim=2)], dim=2)).transpose(1, 2)
        for convolution in self.rhythm:
            beats = beats + convolution(torch.relu(beats))
        beats = torch.relu(beats)
        return torch.relu(self.summary(torch.cat([beats.mean(dim=2), beats.amax(dim=2)], dim=1)))

    def forward(self, roll: Tensor) -> Tensor:
        return self.head(self.features(roll))


class WithFeatures(nn.Module):
    """The exported form: probabilities, and the pooled features that distances between genres are measured on."""

    def __init__(self, network: GenreNet) -> None:
        super().__init__()
        self.network = network

    def forward(self, roll: Tensor) -> tuple[Tensor, Tensor]:
        features = self.network.features(roll)
        return self.network.head(features).softmax(dim=1), features
