"""How a run is doing on phrases that it does not train on."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from tuneit.music.arrays import OnnxValue
from tuneit_train.evaluation.texture import texture
from tuneit_train.gan.losses import chroma_loss, classification_loss, with_onsets
from tuneit_train.gan.pools import Batch
from tuneit_train.gan.translators import Translator

PICTURED_PHRASES = 3
SILENT = 0.02


@dataclass(frozen=True)
class Validation:
    scores: dict[str, float]
    pictures: dict[str, OnnxValue]

    @property
    def cost(self) -> float:
        """What the best checkpoint has least of."""
        scores = self.scores
        return scores["identity"] + scores["texture_gap"] + 2 * (1 - scores["harmony_kept"]) + scores["classification"]

    @property
    def is_silent(self) -> bool:
        return self.scores["fullness"] < SILENT


@torch.no_grad()
def validate(
    translator: Translator, phrases: list[Batch], genres: list[str], critic: Callable[[Tensor], Tensor] | None
) -> Validation:
    torch.manual_seed(0)
    reals = [translator.real(batch) for batch in phrases]
    rows, pictures = [], {}
    for source, batch in enumerate(phrases):
        target = (source + 1) % len(phrases)
        fake = (translator.translate(batch, target) > 0.5).float()
        before, after, real = (with_onsets(roll).cpu().numpy() > 0.5 for roll in (reals[source], fake, reals[target]))
        ours, theirs = (np.array([values.mean() for values in texture(rolls).values()]) for rolls in (after, real))
        rows.append(
            {
                "identity": translator.rebuild_loss(batch, source).item(),
                "harmony_kept": 1 - chroma_loss(fake, reals[source]).item(),
                "classification": classification_loss(critic, fake, target).item() if critic else 0.0,
                "texture_gap": np.mean(np.abs(ours - theirs) / (ours + theirs + 1e-6)),
                "fullness": after[:, 0].mean() / max(real[:, 0].mean(), 1e-6),
            }
        )
        pictures[genres[source]] = before[:PICTURED_PHRASES].mean(axis=1)
        pictures[f"{genres[source]} as {genres[target]}"] = after[:PICTURED_PHRASES].mean(axis=1)
    scores = {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}
    shortest = min(map(len, pictures.values()))
    scores["fullness"] = float(min(row["fullness"] for row in rows))
    return Validation(scores, {title: rolls[:shortest] for title, rolls in pictures.items()})
