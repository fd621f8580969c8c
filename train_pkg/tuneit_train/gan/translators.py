"""The few operations that the training loop needs of a generator, and the paper's generators behind them."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from tuneit_train.gan.pools import Batch
from tuneit_train.networks.paper import PatchGAN, ResNet, UNet


class Translator(nn.Module, ABC):
    """Generators into every genre of a run. Rolls are (batch, channels, 64, 84)."""

    channels = 1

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

    @abstractmethod
    def examples(self, batch: Batch) -> dict[str, Tensor]:
        """Some inputs of a network, on which its export is checked."""

    def optimisers(self, beta1: float) -> list[torch.optim.Optimizer]:
        return [torch.optim.Adam(self.parameters(), betas=(beta1, 0.999), fused=True)]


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

    def examples(self, batch: Batch) -> dict[str, Tensor]:
        return {"roll": batch["roll"][:8].clone()}
