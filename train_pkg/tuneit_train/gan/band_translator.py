"""The band's network as a CycleGAN generator: the tune stays, a style gives the rhythm, and it chooses the pitches."""

import numpy as np
import torch
from torch import Tensor, nn

from tuneit.arranger import features
from tuneit.arranger.decoding import BASS_TEMPERATURE, CHORD_TEMPERATURE, FORBIDDEN, Tables, decode
from tuneit.arranger.features import ANY_GENRE, CANDIDATES, NONE, REACH
from tuneit.arranger.rules import Rules
from tuneit.music.piano_roll import LOWEST_PITCH, PHRASE_STEPS, PITCHES
from tuneit_train.gan.losses import chroma
from tuneit_train.gan.note_tables import CLASS_LEVELS, RULE_COLUMNS, Columns, history
from tuneit_train.gan.pools import Batch
from tuneit_train.gan.translators import Translator
from tuneit_train.muon import muon_and_adam
from tuneit_train.networks.compact import BandNetwork, CompactDiscriminator

GENRE_HIDDEN = 0.12  # so that it also learns to play an example of any genre
WEIGHT_DECAY = 0.25


class BandTranslator(Translator):
    channels = 2

    def __init__(self, width: int) -> None:
        super().__init__()
        self.network = BandNetwork(width)

    def real(self, batch: Batch) -> Tensor:
        notes = self._tensors(batch["real"])
        return self._rendered(batch, notes, nn.functional.one_hot(notes["chosen"], CANDIDATES).float())

    def translate(self, batch: Batch, target: int) -> Tensor:
        """Decoded as in a transfer. Discriminators see whole notes; their gradient passes to the probabilities."""
        placed, notes = batch["placed"], self._tensors(batch["placed"])
        tables = self.network(notes["categories"], notes["classes"] / CLASS_LEVELS)
        links = np.where(placed["back"] > 0, np.arange(len(placed["back"]))[:, None] - placed["back"], -1)
        rules = Rules(above=links[:, -2], within_hand=links[:, -1], **{name: placed[name] for name in RULE_COLUMNS})
        links, examples = links[:, :-2], placed["example"].astype(int)
        temperature = np.where(placed["is_bass"], BASS_TEMPERATURE, CHORD_TEMPERATURE)
        rng, values = (
            np.random.default_rng(int(torch.randint(2**31, ()))),
            (own.detach().float().cpu().numpy().copy() for own in tables),
        )
        chosen, sounds = decode(Tables(*values), examples, links, placed["opens"], rules, temperature, rng)
        notes |= self._tensors(history(chosen, examples, links, placed["opens"]) | {"sounds": sounds})
        soft = (_scores(tables, notes) - FORBIDDEN * (1 - notes["allowed"])).softmax(dim=1)
        picked = nn.functional.one_hot(notes["chosen"], CANDIDATES) + soft - soft.detach()
        return self._rendered(batch, notes, picked * notes["sounds"][:, None])

    def rebuild_loss(self, batch: Batch, genre: int, via: Tensor | None = None) -> Tensor:
        """The cross-entropy of real pitches. On the way back, a chord is known only by what `via` played."""
        notes = self._tensors(batch["mixed" if via is None else "real"])
        categories, classes = notes["categories"], notes["classes"] / CLASS_LEVELS
        if self.training:
            is_hidden = torch.rand(len(categories), device=categories.device) < GENRE_HIDDEN
            categories[:, features.GENRE].masked_fill_(is_hidden, ANY_GENRE)
        if via is not None:
            categories[:, features.QUALITY] = NONE
            classes = torch.cat([_chords_heard(via, notes)[:, None], classes[:, features.TONES + 1 :]], dim=1)
        return nn.functional.cross_entropy(_scores(self.network(categories, classes), notes), notes["chosen"])

    def new_discriminator(self) -> nn.Module:
        return CompactDiscriminator()

    def examples(self, batch: Batch) -> dict[str, Tensor]:
        notes = self._tensors(batch["placed"])
        return {"categories": notes["categories"][:512].clone(), "classes": notes["classes"][:512] / CLASS_LEVELS}

    def optimisers(self, beta1: float) -> list[torch.optim.Optimizer]:
        return muon_and_adam(self, WEIGHT_DECAY)

    def _tensors(self, columns: Columns) -> dict[str, Tensor]:
        return {
            name: torch.from_numpy(values).to(self.network.offsets.device).long() for name, values in columns.items()
        }

    def _rendered(self, batch: Batch, notes: dict[str, Tensor], picked: Tensor) -> Tensor:
        """Each note's candidates, held for its length, with the tune."""
        tune = torch.from_numpy(np.unpackbits(batch["tune"], axis=3, count=PITCHES)).to(picked.device)
        candidates = torch.arange(-REACH, REACH + 1, device=picked.device)
        rows = (notes["example"][:, None] + candidates - LOWEST_PITCH).clamp(0, PITCHES - 1)

        def marked(steps: Tensor) -> Tensor:
            cells = (notes["phrase"] * (PHRASE_STEPS + 1) + steps)[:, None] * PITCHES + rows
            empty = picked.new_zeros(len(tune) * (PHRASE_STEPS + 1) * PITCHES)
            return empty.index_add(0, cells.flatten(), picked.flatten()).view(len(tune), -1, PITCHES)[:, :-1]

        onsets, ends = map(marked, notes["steps"].T)
        return (torch.stack([(onsets - ends).cumsum(dim=1), onsets], dim=1) + tune).clamp(max=1)


def _scores(tables: tuple[Tensor, Tensor, Tensor], notes: dict[str, Tensor]) -> Tensor:
    """What the decoder sums for each candidate, for all the notes at once."""
    alone, moves, again = tables
    candidates, linked = torch.arange(CANDIDATES, device=alone.device), notes["linked"][:, :, None]
    by_link = moves.gather(2, CANDIDATES - 1 - linked.clamp(min=0) + candidates) * (linked >= 0)
    played = notes["played"][:, None] >> (notes["example"][:, None] + candidates - REACH) % 12 & 1
    return (alone + by_link.sum(dim=1) + again * played).float()


def _chords_heard(roll: Tensor, notes: dict[str, Tensor]) -> Tensor:
    """For each note, how much each pitch class from its root sounds in the roll during its chord."""
    totals = nn.functional.pad(chroma(roll).cumsum(dim=1), (0, 0, 1, 0))
    before, after = (totals[notes["phrase"], steps] for steps in notes["chord_steps"].T)
    root = notes["example"] - notes["categories"][:, features.FROM_ROOT]
    heard = (after - before).gather(1, (root[:, None] + torch.arange(12, device=roll.device)) % 12)
    return (3 * heard / (heard.amax(dim=1, keepdim=True) + 1)).tanh()
