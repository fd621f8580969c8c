"""Weighs a genre's styles so that the arrangements, taken together, resemble its real music."""

import numpy as np
import torch

from tuneit.song import Array
from tuneit_train.evaluation.texture import MEASURES
from tuneit_train.style.audition import Profile, Trials

HARMONY_AIM = 0.895
TEXTURE_SLACK = 0.1
# The price of each shortfall, against the divergence from choosing by tempo alone.
TEXTURE_PRICE, HARMONY_PRICE, VERDICT_PRICE, FEATURE_PRICE = 0.3, 3000.0, 200.0, 10.0


def weigh(trials: Trials, real: Profile, source: Profile, target: int | None) -> tuple[Array, Array]:
    """The most even weights under which the mean output matches `real`, and how often each style is then used.

    `target` is the genre's class for the critic.
    """
    texture, verdicts, features = (
        torch.tensor(np.array([getattr(profile, name) for profile in trials.profiles], float))
        for name in ("texture", "verdicts", "features")
    )
    harmony, suitability = torch.tensor(trials.harmony), torch.tensor(trials.suitability).log().log_softmax(dim=0)
    may_be_low = torch.tensor([name == "clashes" for name in MEASURES])
    log_weights = torch.zeros(len(harmony), dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.Adam([log_weights], 0.05)
    for _ in range(400):
        log_choice = (log_weights[:, None] + suitability).log_softmax(dim=0)
        use = log_choice.exp().mean(dim=1)
        excess = torch.log((use @ texture + 0.01) / torch.tensor(real.texture + 0.01))
        excess = torch.where(may_be_low, excess.relu(), excess.abs())
        loss = (log_choice.exp() * (log_choice - suitability)).sum(dim=0).mean()
        # The price levels off, so that one measure out of reach cannot hand everything to a few odd styles.
        loss = loss + TEXTURE_PRICE * torch.log1p(((excess - TEXTURE_SLACK).relu() / TEXTURE_SLACK).square()).sum()
        loss = loss + HARMONY_PRICE * (HARMONY_AIM - use @ harmony).relu().square()
        if target is not None:
            # The aim is what real music scores; more would be caricature.
            loss = loss + VERDICT_PRICE * (real.verdicts[target] - use @ verdicts[:, target]).relu().square()
            gap = float(np.square(real.features - source.features).sum()) + 1e-6
            loss = loss + FEATURE_PRICE * (use @ features - torch.tensor(real.features)).square().sum() / gap
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    return log_weights.detach().softmax(dim=0).numpy(), use.detach().numpy()
