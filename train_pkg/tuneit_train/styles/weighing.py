"""Weighs a genre's styles so that the arrangements, taken together, resemble its real music."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from tuneit.music.arrays import Floats
from tuneit_train.styles.audition import Profile, Trials

HARMONY_AIM = 0.89
TEXTURE_SLACK = 0.1
# The generator trained against the critic, which therefore rates it higher than another classifier would.
FLATTERY = 0.05
# The price of each shortfall, against the divergence from choosing by tempo alone.
TEXTURE_PRICE, HARMONY_PRICE, VERDICT_PRICE, FEATURE_PRICE = 0.3, 3000.0, 200.0, 20.0
ITERATIONS = 250
BARRED = -1000.0  # a log weight that training cannot lift


def weigh(
    trials: Trials, real: Profile, sources: list[Profile], target: int | None, least_verdict: float = 0.0
) -> tuple[Floats, Floats]:
    """The most even weights under which the mean output matches `real`, and how often each style is then used.

    `target` is the genre's class for the critic. Styles rated under `least_verdict` get no weight, unless all are.
    """
    texture = torch.tensor([list(profile.texture.values()) for profile in trials.profiles], dtype=torch.float64)
    verdicts, features, products = (
        torch.tensor(np.array([getattr(profile, name) for profile in trials.profiles], float))
        for name in ("verdicts", "features", "products")
    )
    harmony, suitability = torch.tensor(trials.harmony), torch.tensor(trials.suitability).log().log_softmax(dim=0)
    aim = torch.tensor(list(real.texture.values()))
    may_be_low = torch.tensor([name in ("clashes", "ragged_chords", "stray_notes") for name in real.texture])
    distance = _distance_from(real)
    gap = np.mean([distance(*map(torch.tensor, (own.features, own.products))).item() for own in sources]) + 1e-6

    log_weights = torch.zeros(len(harmony), dtype=torch.float64)
    if target is not None:
        log_weights[verdicts[:, target] < least_verdict] = BARRED
    log_weights.requires_grad_()
    optimiser = torch.optim.Adam([log_weights], 0.08)
    for _ in range(ITERATIONS):
        log_choice = (log_weights[:, None] + suitability).log_softmax(dim=0)
        use = log_choice.exp().mean(dim=1)
        excess = torch.log((use @ texture + 0.01) / (aim + 0.01))
        excess = torch.where(may_be_low, excess.relu(), excess.abs())
        loss = (log_choice.exp() * (log_choice - suitability)).sum(dim=0).mean()
        # The price levels off, so that one measure out of reach cannot hand everything to a few odd styles.
        loss = loss + TEXTURE_PRICE * torch.log1p(((excess - TEXTURE_SLACK).relu() / TEXTURE_SLACK).square()).sum()
        loss = loss + HARMONY_PRICE * (HARMONY_AIM - use @ harmony).relu().square()
        if target is not None:
            # The aim is what real music scores; more would be caricature.
            loss = loss + VERDICT_PRICE * (real.verdicts[target] + FLATTERY - use @ verdicts[:, target]).relu().square()
            loss = loss + FEATURE_PRICE * distance(use @ features, torch.tensordot(use, products, 1)) / gap
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    return log_weights.detach().softmax(dim=0).numpy(), use.detach().numpy()


def _distance_from(real: Profile) -> Callable[[Tensor, Tensor], Tensor]:
    """Near the Frechet distance of the critic's features: means, and spreads along the real music's principal axes."""
    mean = torch.tensor(real.features).double()
    variances, axes = torch.linalg.eigh(torch.tensor(real.products).double() - mean.outer(mean))

    def distance(features: Tensor, products: Tensor) -> Tensor:
        along_axes = (axes * ((products - features.outer(features)).double() @ axes)).sum(dim=0)
        spreads, real_spreads = ((values.relu() + 1e-6).sqrt() for values in (along_axes, variances))
        return (features - mean).square().sum() + (spreads - real_spreads).square().sum()

    return distance
