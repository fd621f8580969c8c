"""The networks that read a song."""

import torch
from torch import Tensor, nn

from tuneit_train.networks.folding import IntervalMix

NEIGHBOURS, POOLS = 9, 6
POOL_MESSAGE = 8


class NoteLayer(nn.Module):
    """Each note hears from its neighbours and, if `pooled`, from a weighted mean of each group that it is in."""

    def __init__(self, width: int, message: int, pooled: bool) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.to_neighbours = nn.Linear(width, message)
        self.to_pools = nn.Linear(width, POOL_MESSAGE) if pooled else None
        heard = width + NEIGHBOURS * message + pooled * POOLS * POOL_MESSAGE
        self.receive = nn.Sequential(nn.Linear(heard, width), nn.ReLU(), nn.Linear(width, width))

    def forward(self, notes: Tensor, neighbours: Tensor, members: Tensor, pools: Tensor, sizes: Tensor) -> Tensor:
        normed = self.norm(notes).to(notes.dtype)
        heard = [normed, _rows(self.to_neighbours(normed), neighbours)]
        if self.to_pools:
            values, weight = self.to_pools(normed).float().split([POOL_MESSAGE - 1, 1], dim=1)
            weight = weight.sigmoid() + 0.01
            weighed = torch.cat([values * weight, weight], dim=1).repeat(POOLS, 1)
            values, weight = (
                (sizes * 0).repeat(1, POOL_MESSAGE).scatter_add(0, members, weighed).split([POOL_MESSAGE - 1, 1], dim=1)
            )
            heard.append(_rows(torch.cat([values / weight, 4 * weight / sizes], dim=1), pools).to(notes.dtype))
        return notes + self.receive(torch.cat(heard, dim=1))


def _rows(table: Tensor, indices: Tensor) -> Tensor:
    return table.index_select(0, indices.flatten()).view(-1, indices.shape[1] * table.shape[1])


class MelodyNet(nn.Module):
    """A graph network: a NoteGraph's arrays to the log-odds that each note is melody."""

    def __init__(self, features: int, width: int, message: int, pooled: tuple[bool, ...]) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Linear(features, width + 32), nn.ReLU(), nn.Linear(width + 32, width))
        self.layers = nn.ModuleList(NoteLayer(width, message, own) for own in pooled)
        self.head = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 1))

    def forward(self, features: Tensor, neighbours: Tensor, pools: Tensor, sizes: Tensor) -> Tensor:
        notes, members = self.embed(features), pools.T.reshape(-1, 1).expand(-1, POOL_MESSAGE)
        for layer in self.layers:
            notes = layer(notes, neighbours, members, pools, sizes)
        return self.head(notes)[:, 0].float()


class FrameNet(nn.Module):
    """Dilated convolutions: (batch, frames, features) to (batch, frames, outputs)."""

    def __init__(self, features: int, outputs: int, dilations: tuple[int, ...], width: int = 64) -> None:
        super().__init__()
        self.dilations = dilations
        self.embed = nn.Sequential(nn.Linear(features, width), nn.ReLU(), nn.Linear(width, width))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in dilations)
        self.mixes = nn.ModuleList(
            nn.Sequential(nn.Linear(3 * width, width), nn.ReLU(), nn.Linear(width, width)) for _ in dilations
        )
        self.head = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, outputs))

    def forward(self, features: Tensor) -> Tensor:
        frames = self.embed(features)
        for dilation, norm, mix in zip(self.dilations, self.norms, self.mixes, strict=True):
            normed = norm(frames).to(frames.dtype)
            padded = nn.functional.pad(normed, (0, 0, dilation, dilation))
            frames = frames + mix(torch.cat([padded[:, : -2 * dilation], normed, padded[:, 2 * dilation :]], dim=2))
        return self.head(frames).float()


class ChordBlock(nn.Module):
    """Each pitch class hears the others by their intervals, and itself a little earlier and later."""

    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.dilation, self.mix = dilation, IntervalMix(width)
        self.receive = nn.Sequential(nn.Linear(3 * width, width), nn.ReLU(), nn.Linear(width, width))

    def forward(self, cells: Tensor) -> Tensor:
        """(width, 12, batch, eighths). With the channels first, nothing has to be transposed."""
        earlier, later = cells.chunk(2)
        earlier = nn.functional.pad(earlier, (self.dilation, -self.dilation))
        later = nn.functional.pad(later, (-self.dilation, self.dilation))
        mixed = self.mix.kernel[:, self.mix.intervals].transpose(1, 2) @ cells.flatten(2)
        heard = torch.cat([part.flatten(1) for part in (cells, mixed, earlier, later)])
        return cells + _applied(self.receive[2], _applied(self.receive[0], heard).relu()).view(cells.shape)


def _applied(layer: nn.Module, columns: Tensor) -> Tensor:
    assert isinstance(layer, nn.Linear)
    return torch.addmm(layer.bias[:, None], layer.weight, columns)


class ChordNet(nn.Module):
    """(batch, eighths, 12, features) to (batch, eighths, 12, outputs), alike in every key."""

    def __init__(self, features: int, outputs: int, width: int = 28) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Linear(features, width), nn.ReLU())
        self.blocks = nn.Sequential(*(ChordBlock(width, dilation) for dilation in (1, 2, 4, 8, 1)))
        self.head = nn.Linear(width, outputs)

    def forward(self, features: Tensor) -> Tensor:
        cells = self.embed(features.permute(2, 0, 1, 3).flatten(0, 2)).T.unflatten(1, (12, *features.shape[:2]))
        scores = self.head(self.blocks(cells.contiguous()).flatten(1).T)
        return scores.unflatten(0, (12, *features.shape[:2])).permute(1, 2, 0, 3).float()
