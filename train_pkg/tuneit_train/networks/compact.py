"""The band's network, and the discriminator that it trains against."""

import torch
from torch import Tensor, nn

from tuneit.arranger import features as columns
from tuneit.arranger.features import CANDIDATES, CATEGORIES, CLASS_SETS, LINKS, NONE, REACH, UNISON, VALUES
from tuneit.music.piano_roll import STEPS_PER_BEAT
from tuneit_train.networks.folding import OCTAVES, fold

EMBEDDING, BLOCKS = 8, 2
# The intervals that each table tells apart.
FROM_TUNE, FROM_LINK, FROM_EXAMPLES_MOVE = range(-26, 5), range(-14, 26), range(-8, 9)


class BandNetwork(nn.Module):
    """For each note by itself, small tables that score its pitch against its chord, the tune and the notes before it.

    It sees no output of its own, so it runs once for a whole song. Genres differ by an embedding.
    """

    offsets: Tensor
    by_class: Tensor
    by_tune: Tensor
    by_link: Tensor
    by_move: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.sizes = [12, 12, 12, 12, CANDIDATES, len(FROM_TUNE) + 1, len(CLASS_SETS)]
        self.sizes += [len(LINKS) * len(FROM_LINK), len(LINKS) * len(FROM_EXAMPLES_MOVE)]
        self.embedding = nn.Embedding(CATEGORIES * VALUES, EMBEDDING)
        self.embed = nn.Linear(CATEGORIES * EMBEDDING + 12 * len(CLASS_SETS), width)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))
            for _ in range(BLOCKS)
        )
        self.head = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, sum(self.sizes)))
        nn.init.normal_(self.embedding.weight, std=0.3)

        candidates, moves = torch.arange(-REACH, REACH + 1), torch.arange(-2 * REACH, 2 * REACH + 1)
        intervals = torch.arange(VALUES)[:, None] - UNISON
        by_tune = _entries(intervals + candidates, FROM_TUNE)
        by_tune[NONE] = len(FROM_TUNE)
        indices = {
            "offsets": torch.arange(CATEGORIES) * VALUES,
            "by_class": (torch.arange(12)[:, None] + candidates) % 12,
            "by_tune": by_tune,
            "by_link": _entries(intervals + moves, FROM_LINK),
            "by_move": nn.functional.one_hot(_entries(moves, FROM_EXAMPLES_MOVE)).T.float(),
        }
        for name, values in indices.items():
            self.register_buffer(name, values, persistent=False)

    def forward(self, categories: Tensor, classes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """A NoteFeatures' arrays to those of the decoder's Tables."""
        notes = self.embed(torch.cat([self.embedding(categories + self.offsets).flatten(1), classes.flatten(1)], dim=1))
        for block in self.blocks:
            notes = notes + block(notes)
        degree, next_bass, transposed, again, near, tune, gates, links, moves = (
            self.head(notes).float().split(self.sizes, dim=1)
        )
        from_root = self.by_class[categories[:, columns.FROM_ROOT]]
        alone = (
            near
            + (degree + (gates[:, :, None] * classes).sum(dim=1)).gather(1, from_root)
            + next_bass.gather(1, self.by_class[categories[:, columns.FROM_NEXT_BASS]])
            + transposed.gather(1, self.by_class[categories[:, columns.FROM_TRANSPOSED]])
            + tune.gather(1, self.by_tune[categories[:, columns.FROM_TUNE]])
        )
        intervals = categories[:, columns.FIRST_LINK : columns.FIRST_LINK + len(LINKS)]
        moves = moves.unflatten(1, (len(LINKS), -1)) @ self.by_move
        return (
            alone,
            moves + links.unflatten(1, (len(LINKS), -1)).gather(2, self.by_link[intervals]),
            again.gather(1, from_root),
        )


def _entries(intervals: Tensor, table: range) -> Tensor:
    return intervals.clamp(table[0], table[-1]) - table[0]


class CompactDiscriminator(nn.Module):
    """Scores each pair of beats of a two-channel roll."""

    def __init__(self, width: int = 32) -> None:
        super().__init__()
        norm = nn.utils.parametrizations.spectral_norm
        self.embed = norm(nn.Linear(2 * STEPS_PER_BEAT * OCTAVES, width))
        self.classes = norm(nn.Conv2d(width, width, (2, 5), stride=(2, 1)))
        self.beats = norm(nn.Conv2d(width, width, (3, 3), padding=(1, 0), dilation=(1, 4)))
        self.verdict = norm(nn.Linear(width, 1))

    def forward(self, roll: Tensor) -> Tensor:
        cells = self.embed(3 * fold(roll)).permute(0, 3, 1, 2)
        for convolution, reach in ((self.classes, 4), (self.beats, 8)):
            cells = nn.functional.leaky_relu(cells, 0.2)
            cells = convolution(torch.cat([cells, cells[..., :reach]], dim=3))
        return self.verdict(nn.functional.leaky_relu(cells, 0.2).mean(dim=3).transpose(1, 2))
