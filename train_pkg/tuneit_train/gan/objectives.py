"""What the generators and the discriminators each minimise in one step.

Each objective is one module call, which is what DistributedDataParallel needs to share gradients.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from tuneit.music.piano_roll import PHRASE_STEPS, PITCHES
from tuneit_train.gan import losses
from tuneit_train.gan.pools import Batch
from tuneit_train.gan.recipe import Recipe
from tuneit_train.gan.translators import Translator


class FakePool(nn.Module):
    """Shows a discriminator older fakes for half of each batch, once it has filled."""

    fakes: Tensor
    filled: Tensor

    def __init__(self, size: int, channels: int) -> None:
        super().__init__()
        self.register_buffer("fakes", torch.zeros(size, channels, PHRASE_STEPS, PITCHES))
        self.register_buffer("filled", torch.zeros(size, 1, 1, 1, dtype=torch.bool))

    def forward(self, fresh: Tensor) -> Tensor:
        slots = torch.randperm(len(self.fakes), device=fresh.device)[: len(fresh)]
        head, stored, filled = fresh[: len(slots)], self.fakes[slots], self.filled[slots]
        swap = torch.rand(filled.shape, device=fresh.device) < 0.5
        self.fakes[slots] = torch.where(swap | ~filled, head, stored)
        self.filled.index_fill_(0, slots, True)
        return torch.cat([torch.where(swap & filled, stored, head), fresh[len(slots) :]])


class Discriminators(nn.Module):
    """One a genre and, in the aux variants, a second one whose real music is of every genre."""

    def __init__(self, recipe: Recipe, translator: Translator) -> None:
        super().__init__()
        self.gamma = recipe.gamma
        self.own = nn.ModuleList(translator.new_discriminator() for _ in recipe.genres)
        self.auxiliary = nn.ModuleList(translator.new_discriminator() for _ in recipe.genres if "aux" in recipe.variant)
        self.pools = nn.ModuleList(FakePool(recipe.pool, translator.channels) for _ in recipe.genres)

    def forward(self, reals: list[Tensor], fakes: list[Tensor]) -> Tensor:
        everything, terms = torch.cat(reals), []
        for genre, (real, fresh) in enumerate(zip(reals, fakes, strict=True)):
            fake = self.pools[genre](fresh)
            terms.append(_tell_apart(self.own[genre], real, fake))
            if self.auxiliary:
                mixed = everything[torch.randperm(len(everything), device=real.device)[: len(real)]]
                terms.append(self.gamma * _tell_apart(self.auxiliary[genre], mixed, fake))
        return torch.stack(terms).sum()


def _tell_apart(discriminator: nn.Module, real: Tensor, fake: Tensor) -> Tensor:
    return losses.discriminator_loss(*discriminator(torch.cat([real, fake])).chunk(2))


class GeneratorObjective(nn.Module):
    def __init__(self, recipe: Recipe, translator: Translator) -> None:
        super().__init__()
        self.recipe, self.translator = recipe, translator

    def forward(
        self,
        batches: list[Batch],
        shift: int,
        discriminators: Discriminators,
        critic: Callable[[Tensor], Tensor] | None,
    ) -> tuple[dict[str, Tensor], list[Tensor], list[Tensor]]:
        """Weighted terms, then real and fake rolls by genre. Genre g goes to g + shift; a shift of 0 is the warm-up."""
        recipe, translator = self.recipe, self.translator
        terms: dict[str, Tensor] = {}

        def add(name: str, weight: float, loss: Callable[..., Tensor], *arguments: object) -> None:
            if weight:
                terms[name] = terms.get(name, 0) + weight * loss(*arguments)

        for genre, batch in enumerate(batches):
            add("identity", recipe.identity_weight if shift else 1.0, translator.rebuild_loss, batch, genre)
        if not shift:
            return terms, [], []
        reals, fakes = [translator.real(batch) for batch in batches], []
        for target in range(len(batches)):
            source = (target - shift) % len(batches)
            fake = translator.translate(batches[source], target)
            add("adversarial", recipe.adversarial_weight, losses.fooling_loss, discriminators.own[target](fake))
            add("cycle", recipe.cycle_weight, translator.rebuild_loss, batches[source], source, fake)
            add("chroma", recipe.chroma_weight, losses.chroma_loss, fake, reals[source])
            add("classification", recipe.classifier_weight, losses.classification_loss, critic, fake, target)
            if discriminators.auxiliary:
                weight = recipe.adversarial_weight * recipe.gamma
                add("auxiliary", weight, losses.fooling_loss, discriminators.auxiliary[target](fake))
            if "triplet" in recipe.variant:
                # Rolling the batch pairs each fake with a random phrase of its source genre, not its own original.
                anchors = reals[target], reals[source].roll(1, 0), recipe.triplet_margin
                add("triplet", recipe.triplet_weight, losses.triplet_loss, fake, *anchors)
            fakes.append(fake.detach())
        return terms, reals, fakes
