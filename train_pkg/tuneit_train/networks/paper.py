"""The paper's networks, from CycleGAN (Zhu et al. 2017), for one-channel rolls and with a sigmoid output."""

import torch
from torch import Tensor, nn

UNET_LEVELS = 7
UNET_SIZE = 2**UNET_LEVELS


def _normed(convolution: nn.Conv2d | nn.ConvTranspose2d, activation: nn.Module) -> nn.Sequential:
    return nn.Sequential(convolution, nn.InstanceNorm2d(convolution.out_channels), activation)


def _initialise(network: nn.Module) -> None:
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d) and layer.bias is not None:
            nn.init.normal_(layer.weight, std=0.02)
            nn.init.zeros_(layer.bias)


class Residual(nn.Sequential):
    def __init__(self, width: int) -> None:
        layers = (nn.Conv2d(width, width, 3, padding=1, padding_mode="reflect") for _ in range(2))
        super().__init__(*map(_normed, layers, (nn.ReLU(), nn.Identity())))

    def forward(self, cells: Tensor) -> Tensor:
        return cells + super().forward(cells)


class ResNet(nn.Sequential):
    def __init__(self, blocks: int, width: int) -> None:
        super().__init__(
            _normed(nn.Conv2d(1, width, 7, padding=3, padding_mode="reflect"), nn.ReLU()),
            *(_normed(nn.Conv2d(width * n, width * n * 2, 3, 2, 1), nn.ReLU()) for n in (1, 2)),
            *(Residual(4 * width) for _ in range(blocks)),
            *(_normed(nn.ConvTranspose2d(width * n * 2, width * n, 3, 2, 1, 1), nn.ReLU()) for n in (2, 1)),
            nn.Conv2d(width, 1, 7, padding=3, padding_mode="reflect"),
            nn.Sigmoid(),
        )
        _initialise(self)


class UNet(nn.Module):
    """Seven halvings need a square of 128, so the roll is padded with silence and cropped again."""

    def __init__(self, width: int) -> None:
        super().__init__()
        widths = [1] + [width * min(2**level, 8) for level in range(UNET_LEVELS)]
        self.down, self.up = nn.ModuleList(), nn.ModuleList()
        for level in range(UNET_LEVELS):
            outer, inner, is_last = widths[level], widths[level + 1], level == UNET_LEVELS - 1
            down = nn.Conv2d(outer, inner, 4, 2, 1)
            up = nn.ConvTranspose2d(inner if is_last else 2 * inner, outer, 4, 2, 1)
            self.down.append(down if level == 0 or is_last else _normed(down, nn.Identity()))
            self.up.append(up if level == 0 else _normed(up, nn.Identity()))
        _initialise(self)

    def forward(self, roll: Tensor) -> Tensor:
        steps, pitches = roll.shape[2:]
        skips = [self.down[0](nn.functional.pad(roll, (0, UNET_SIZE - pitches, 0, UNET_SIZE - steps)))]
        for down in self.down[1:]:
            skips.append(down(nn.functional.leaky_relu(skips[-1], 0.2)))
        cells = skips.pop()
        for up in self.up[:0:-1]:
            cells = torch.cat([skips.pop(), up(torch.relu(cells))], dim=1)
        return self.up[0](torch.relu(cells))[:, :, :steps, :pitches].sigmoid()


class PatchGAN(nn.Sequential):
    """Scores overlapping patches of 70 by 70."""

    def __init__(self, width: int) -> None:
        super().__init__(
            nn.Conv2d(1, width, 4, 2, 1),
            nn.LeakyReLU(0.2),
            *(
                _normed(nn.Conv2d(width * n, width * n * 2, 4, 1 if n == 4 else 2, 1), nn.LeakyReLU(0.2))
                for n in (1, 2, 4)
            ),
            nn.Conv2d(8 * width, 1, 4, 1, 1),
        )
        _initialise(self)
