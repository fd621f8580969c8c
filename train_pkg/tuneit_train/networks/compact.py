"""The compact generator: a lead sheet and a sketch in, scores for the pitches of the bass and the chords out."""

import torch
from torch import Tensor, nn

from tuneit.arranger import sketch as columns
from tuneit.arranger.sheet import HARMONY_PLANES
from tuneit.music.piano_roll import PITCHES, STEPS_PER_BEAT
from tuneit_train.networks.folding import OCTAVES, FoldedBlock, fold

DILATIONS = (1, 1, 2, 2)
HEAD_WIDTH = 32
STEP_FEATURES, PITCH_FEATURES = 11, 5
BASS_PART, CHORD_PART = 0, 1


class CompactNetwork(nn.Module):
    """Convolutional in time and circular in pitch class, so it takes any length and treats every key alike.

    One set of weights serves all genres, which differ by an embedding.
    """

    def __init__(self, genres: int, width: int) -> None:
        super().__init__()
        self.genre = nn.Embedding(genres, width)
        self.embed = nn.Linear(HARMONY_PLANES + STEPS_PER_BEAT, width)
        self.embed_rhythm = nn.Linear(STEPS_PER_BEAT * STEP_FEATURES, width)
        self.blocks = nn.Sequential(*(FoldedBlock(width, dilation) for dilation in DILATIONS))
        self.to_steps = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, STEPS_PER_BEAT * HEAD_WIDTH))
        self.step = nn.Linear(STEP_FEATURES, HEAD_WIDTH)
        self.register = nn.Linear(PITCH_FEATURES * OCTAVES, HEAD_WIDTH)
        self.head = nn.Sequential(
            nn.ReLU(), nn.Linear(HEAD_WIDTH, HEAD_WIDTH), nn.ReLU(), nn.Linear(HEAD_WIDTH, 2 * OCTAVES)
        )
        # How strongly each pitch feature draws each part, the same in every octave.
        self.pull = nn.Parameter(torch.tensor([[0.0, 0, 0, 0, 3], [0, 1.5, 1.5, 3, 0]]))
        nn.init.normal_(self.genre.weight, std=0.2)

    def forward(self, lead: Tensor, harmony: Tensor, sketch: Tensor, genre: Tensor) -> Tensor:
        """(batch, steps, 84), (batch, beats, 12, planes), (batch, steps, columns) to (batch, 2, steps, 84).

        `genre` is a row of `self.genre.weight`.
        """
        steps, pitches = _step_features(sketch), _pitch_features(lead, sketch)
        tune = fold(lead[:, None]).unflatten(3, (STEPS_PER_BEAT, OCTAVES)).amax(dim=4)
        rhythm = self.embed_rhythm(steps.unflatten(1, (-1, STEPS_PER_BEAT)).flatten(2)) + genre
        cells = self.blocks(self.embed(torch.cat([harmony, tune], dim=3)) + rhythm[:, :, None])
        cells = self.to_steps(cells).unflatten(3, (STEPS_PER_BEAT, HEAD_WIDTH)).transpose(2, 3).flatten(1, 2)
        registers = self.register(pitches.unflatten(3, (OCTAVES, 12)).flatten(2, 3).transpose(2, 3))
        scores = self.head(cells + registers + self.step(steps)[:, :, None])
        scores = scores.transpose(2, 3).flatten(2).unflatten(2, (2, PITCHES)) + 2 * self.pull @ pitches
        return scores.transpose(1, 2).float().log_softmax(dim=3)


def _step_features(sketch: Tensor) -> Tensor:
    bass_length, size, degree = (sketch[..., c] for c in (columns.BASS_LENGTH, columns.CHORD_SIZE, columns.BASS_DEGREE))
    degrees = [(degree == kind) & (bass_length > 0) for kind in range(4)]
    lengths = [torch.log1p(length) / 2 for length in (bass_length, sketch[..., columns.CHORD_LENGTH])]
    span = (sketch[..., columns.CHORD_HIGH] - sketch[..., columns.CHORD_LOW]) / 12
    features = [*degrees, *lengths, size > 0, size == 1, size / 3, span, sketch[..., columns.PUSHED]]
    return torch.stack([feature.float() for feature in features], dim=2)


def _pitch_features(lead: Tensor, sketch: Tensor) -> Tensor:
    """(batch, steps, features, pitches): the lead, and soft marks at the heights that the sketch asks for."""
    rows = torch.arange(PITCHES, device=lead.device, dtype=lead.dtype)
    low, high, bass = (
        rows - sketch[..., c, None] for c in (columns.CHORD_LOW, columns.CHORD_HIGH, columns.BASS_HEIGHT)
    )
    outside = torch.relu(torch.maximum(-low, high))
    return torch.stack(
        [lead, *(1 / (1 + distance * distance / 25) for distance in (low, high, outside, bass / 1.5))], dim=2
    )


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
