"""Puts both families of generator behind the few operations that the training loop needs."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from tuneit.arranger import sketch as columns
from tuneit.arranger.consonance import FORBIDDEN
from tuneit.arranger.sheet import CHROMA, HARMONY_PLANES
from tuneit.arranger.voicing import BASS_ROWS, UNDER_BASS
from tuneit.music.piano_roll import PITCHES, STEPS_PER_BEAT
from tuneit_train.gan.batches import BASS_ONSET, CHORD_ONSET, LEAD_ONSET, LEAD_SOUNDING, Batch
from tuneit_train.gan.losses import chroma, pitch_loss
from tuneit_train.gan.recipe import Recipe
from tuneit_train.networks.compact import CompactDiscriminator, CompactNetwork
from tuneit_train.networks.folding import OCTAVES
from tuneit_train.networks.paper import PatchGAN, ResNet, UNet

HEIGHT_JITTER = 3


class Translator(nn.Module, ABC):
    """Generators into every genre of a run. Rolls are (batch, channels, 64, 84)."""

    @abstractmethod
    def real(self, batch: Batch) -> Tensor:
        """The batch as a roll."""

    @abstractmethod
    def translate(self, batch: Batch, target: int) -> Tensor:
        """The batch as a roll in the target genre."""

    @abstractmethod
    def rebuild_loss(self, batch: Batch, genre: int, via: Tensor | None = None) -> Tensor:
        """The identity loss or, starting from the translation `via`, the cycle loss."""

    @abstractmethod
    def new_discriminator(self) -> nn.Module: ...


class RollTranslator(Translator):
    """The paper's way: one network a target genre, roll in and roll out."""

    def __init__(self, generator: str, genres: int, width: int) -> None:
        super().__init__()
        self.width = width
        self.networks = nn.ModuleList(
            UNet(width) if generator == "unet" else ResNet(int(generator.removeprefix("resnet")), width)
            for _ in range(genres)
        )

    def real(self, batch: Batch) -> Tensor:
        return batch["roll"][:, None].float()

    def translate(self, batch: Batch, target: int) -> Tensor:
        return self.networks[target](self.real(batch)).float()

    def rebuild_loss(self, batch: Batch, genre: int, via: Tensor | None = None) -> Tensor:
        real = self.real(batch)
        return nn.functional.l1_loss(self.networks[genre](real if via is None else via).float(), real)

    def new_discriminator(self) -> nn.Module:
        return PatchGAN(self.width)


class SheetTranslator(Translator):
    """Ours: the lead is copied, a figure of the target genre gives the rhythm, and the network chooses the notes."""

    def __init__(self, genres: int, width: int) -> None:
        super().__init__()
        self.network = CompactNetwork(genres, width)

    def real(self, batch: Batch) -> Tensor:
        return _render(batch, _onsets(batch), batch["sketch"].float())

    def translate(self, batch: Batch, target: int) -> Tensor:
        sketch = batch["laid"][:, target].float()
        scores = self.network(
            _flag(batch, LEAD_SOUNDING), batch["harmony"].float(), sketch, self.network.genre.weight[target]
        )
        # Without the rules that voicing will apply, the network would learn to lean on notes that it may not play.
        scores = scores - batch["costs"][:, target].tile(OCTAVES)
        rows = torch.arange(PITCHES, device=scores.device)
        out_of_range = (rows < BASS_ROWS.start) | (rows >= BASS_ROWS.stop)
        bass = _pick(scores[:, 0] - FORBIDDEN * out_of_range, sketch[..., columns.BASS_LENGTH] > 0)
        under_bass = _held(bass.detach(), sketch[..., columns.BASS_LENGTH]).flip(2).cumsum(dim=2).flip(2)
        chords = _pick(scores[:, 1] - UNDER_BASS * under_bass, sketch[..., columns.CHORD_SIZE])
        return _render(batch, torch.stack([bass, chords], dim=1), sketch)

    def rebuild_loss(self, batch: Batch, genre: int, via: Tensor | None = None) -> Tensor:
        harmony, sketch = batch["harmony"].float(), batch["sketch"].float()
        if via is not None:
            is_chroma = torch.arange(HARMONY_PLANES, device=via.device) == CHROMA
            harmony = torch.where(is_chroma, _pooled_chroma(via, batch["stretch"])[..., None], harmony)
        scores = self.network(
            _flag(batch, LEAD_SOUNDING), harmony, _blur_heights(sketch), self.network.genre.weight[genre]
        )
        return pitch_loss(scores, _onsets(batch))

    def new_discriminator(self) -> nn.Module:
        return CompactDiscriminator()


def new_translator(recipe: Recipe) -> Translator:
    if recipe.generator == "compact":
        return SheetTranslator(len(recipe.genres), recipe.width)
    return RollTranslator(recipe.generator, len(recipe.genres), recipe.width)


def _flag(batch: Batch, flag: int) -> Tensor:
    return ((batch["cells"] & flag) > 0).float()


def _onsets(batch: Batch) -> Tensor:
    return torch.stack([_flag(batch, BASS_ONSET), _flag(batch, CHORD_ONSET)], dim=1)


def _pick(scores: Tensor, counts: Tensor) -> Tensor:
    """The best pitches of each step. Discriminators see whole notes, and their gradient passes to the probabilities."""
    wanted = counts[..., None].long()
    thresholds = scores.topk(columns.LARGEST_CHORD).values.gather(2, (wanted - 1).clamp(min=0))
    soft = scores.softmax(dim=2) * wanted
    return (scores >= thresholds) * (wanted > 0) + (soft - soft.detach())


def _held(onsets: Tensor, lengths: Tensor) -> Tensor:
    steps = torch.arange(lengths.shape[-1], device=lengths.device)
    since = steps[:, None] - steps
    return ((since >= 0) & (since < lengths[..., None, :])).float() @ onsets


def _render(batch: Batch, onsets: Tensor, sketch: Tensor) -> Tensor:
    """Hold each onset for as long as the sketch says, and add the lead."""
    lengths = torch.stack([sketch[..., columns.BASS_LENGTH], sketch[..., columns.CHORD_LENGTH]], dim=1)
    sounding = _held(onsets, lengths).sum(dim=1) + _flag(batch, LEAD_SOUNDING)
    channels = sounding, onsets.sum(dim=1) + _flag(batch, LEAD_ONSET)
    return torch.stack(channels, dim=1).float().clamp(max=1)


def _pooled_chroma(roll: Tensor, stretch: Tensor) -> Tensor:
    per_beat = chroma(roll).unflatten(1, (-1, STEPS_PER_BEAT)).sum(dim=2)
    pooled = (stretch[:, :, None] == stretch[:, None]).float() @ per_beat
    return pooled.float() / (pooled.amax(dim=2, keepdim=True) + 1e-3)


def _blur_heights(sketch: Tensor) -> Tensor:
    """Exact heights would give the answer away, and a figure from another song never has them."""
    noise = (torch.rand_like(sketch[..., :1]) * 2 - 1) * HEIGHT_JITTER
    column = torch.arange(columns.SKETCH_COLUMNS, device=sketch.device)
    is_height = (column == columns.CHORD_LOW) | (column == columns.CHORD_HIGH) | (column == columns.BASS_HEIGHT)
    stretch = torch.randn_like(sketch) * (sketch[..., columns.CHORD_SIZE, None] > 1)
    return sketch + (noise + stretch) * is_height * (sketch > 0)
