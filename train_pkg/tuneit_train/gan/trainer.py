"""One optimisation step, and the state that a checkpoint holds."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from tuneit_train.gan.objectives import Discriminators, GeneratorObjective
from tuneit_train.gan.pools import Pool
from tuneit_train.gan.recipe import Recipe
from tuneit_train.gan.translators import Translator
from tuneit_train.hardware import Hardware


class Trainer:
    def __init__(
        self,
        recipe: Recipe,
        translator: Translator,
        pools: list[Pool],
        hardware: Hardware,
        critic: Callable[[Tensor], Tensor] | None = None,
    ) -> None:
        torch.manual_seed(recipe.seed)
        self.recipe, self.hardware, self.critic, self.step = recipe, hardware, critic, 0
        self.pools, self.translator = pools, translator.to(hardware.device)
        self.ema = AveragedModel(self.translator).requires_grad_(False).eval()
        self.discriminators = Discriminators(recipe, self.translator).to(hardware.device)
        self.generator_objective = self._shared(GeneratorObjective(recipe, self.translator))
        self.discriminator_objective = self._shared(self.discriminators)
        self.generator_optimisers = self.translator.optimisers(recipe.beta1)
        self.discriminator_optimiser = torch.optim.Adam(
            self.discriminators.parameters(), betas=(recipe.beta1, 0.999), fused=True
        )
        self.scaler = hardware.scaler()

    def advance(self) -> dict[str, Tensor]:
        """Take one step and return its losses, still on the device, so that reading them holds nothing up."""
        recipe = self.recipe
        # Seeding each step makes a resumed run draw what an unbroken one would.
        torch.manual_seed(hash((recipe.seed, self.step, self.hardware.rank)))
        genres = len(self.pools)
        shift = 0 if self.step < recipe.warm_up * recipe.steps or genres == 1 else 1 + self.step % (genres - 1)
        batches = [
            pool.draw(recipe.batch_size, (genre + shift) % genres if shift else None, self.hardware.device)
            for genre, pool in enumerate(self.pools)
        ]

        self.discriminators.requires_grad_(False)
        with self.hardware.autocast():
            terms, reals, fakes = self.generator_objective(batches, shift, self.discriminators, self.critic)
        self._descend(self.generator_optimisers, torch.stack(list(terms.values())).sum(), recipe.learning_rate)
        self.discriminators.requires_grad_(True)
        if shift:
            with self.hardware.autocast():
                terms["discriminators"] = self.discriminator_objective(reals, fakes)
            self._descend([self.discriminator_optimiser], terms["discriminators"], recipe.discriminator_learning_rate)
        self.scaler.update()

        self.step += 1
        # The average forgets faster at the start, while the weights are still far from any good.
        self.ema.multi_avg_fn = get_ema_multi_avg_fn(min(recipe.average, 1 - 9 / (8 + self.step)))
        self.ema.update_parameters(self.translator)
        return {name: term.detach() for name, term in terms.items()}

    def state(self) -> dict[str, Any]:
        return {"step": self.step} | {name: part.state_dict() for name, part in self._parts().items()}

    def restore(self, state: dict[str, Any]) -> None:
        self.step = state["step"]
        self.ema.n_averaged.fill_(self.step)
        for name, part in self._parts().items():
            if state.get(name):
                part.load_state_dict(state[name])

    def _parts(self) -> dict[str, Any]:
        """By their names in a checkpoint."""
        return {
            "translator": self.translator,
            "averaged": self.ema.module,
            "judges": self.discriminators,
            **dict(zip(("generator_optimiser", "second_optimiser"), self.generator_optimisers, strict=False)),
            "discriminator_optimiser": self.discriminator_optimiser,
            "scaler": self.scaler,
        }

    def _shared(self, objective: nn.Module) -> nn.Module:
        if self.hardware.processes == 1:
            return objective
        shared = DistributedDataParallel(objective)
        # Each process keeps its own pool of fakes. The argument for this has no name that torch 2.11 and 2.13 share.
        shared.broadcast_buffers = False
        return shared

    def _descend(self, optimisers: list[torch.optim.Optimizer], loss: Tensor, rate: float) -> None:
        left = 1 - self.step / self.recipe.steps
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min(1, left / max(self.recipe.decay, 1e-9))
            optimiser.zero_grad()
        self.scaler.scale(loss).backward()
        for optimiser in optimisers:
            self.scaler.step(optimiser)
