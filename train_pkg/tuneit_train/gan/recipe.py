"""Every setting of a CycleGAN run. A TOML file and then the command line override the generator's defaults."""

import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from tuneit.errors import TuneitError, UsageError

GENERATORS = ("compact", "resnet9", "resnet6", "unet")
VARIANTS = ("baseline", "aux", "triplet", "aux-triplet")
SHIPPED = "shipped"
# Runs of format 1 have these, and are resumed by repeating their settings.
RETIRED = ("audition_excerpts", "variation_rounds")


@dataclass(frozen=True)
class Recipe:
    genres: list[str]
    generator: str = "compact"
    variant: str = "baseline"
    width: int = 160
    steps: int = 600
    batch_size: int = 8  # phrases of each genre, in each process
    phrases: int = 20_000  # the most that are loaded of each genre
    seed: int = 0
    mixed_precision: bool = True
    start_from: str = SHIPPED  # or a run, or a model folder, or "" for random weights

    learning_rate: float = 2e-4
    discriminator_learning_rate: float = 1e-3
    beta1: float = 0.8
    warm_up: float = 0.6  # the share of the steps, at the start, that train the identity loss alone
    decay: float = 0.6  # the share of the steps, at the end, over which the learning rate falls to zero
    average: float = 0.99  # the decay of the running average of the weights that is exported
    pool: int = 50

    adversarial_weight: float = 0.5
    cycle_weight: float = 0.5
    identity_weight: float = 1.0
    chroma_weight: float = 0.0
    gamma: float = 1.0
    triplet_weight: float = 0.1
    triplet_margin: float = 1.0
    classifier_weight: float = 0.0

    critic: str = ""  # a CNN classifier's run folder, for the classification loss
    styles: int = 8  # of each genre
    # By genre and name, the styles to take in place of the best, each as a `styles.naming.Choice`.
    named: dict[str, Any] = field(default_factory=dict)
    validate_every: int = 100
    silent_validations: int = 4  # this many in a row end the run


PAPER_DEFAULTS = {
    "width": 64,
    "steps": 77_000,  # 110 epochs of 11,216 phrases
    "batch_size": 16,
    "learning_rate": 2e-4,
    "discriminator_learning_rate": 2e-4,
    "beta1": 0.5,
    "warm_up": 0.0,
    "decay": 1 / 11,
    "average": 0.0,
    "adversarial_weight": 1.0,
    "cycle_weight": 10.0,
    "identity_weight": 5.0,
    "start_from": "",
    "triplet_weight": 1.0,
    "validate_every": 700,
}
AT_LEAST_ONE = ("width", "steps", "batch_size", "phrases", "styles", "validate_every")


def make_recipe(file: Path | None = None, assignments: list[str] | None = None, **options: Any) -> Recipe:
    """`assignments` are lines of TOML, such as `gamma=0.5`. Options that are None do not count."""
    try:
        settings = tomllib.loads(file.read_text("utf-8-sig")) if file else {}
    except (OSError, ValueError) as error:
        raise TuneitError(f"{file}: cannot read the recipe: {error}") from error
    try:
        settings |= tomllib.loads("\n".join(assignments or []))
    except ValueError as error:
        raise UsageError(f"--set takes NAME=VALUE with a TOML value: {error}") from error
    settings |= {name: value for name, value in options.items() if value is not None}
    defaults = {} if settings.get("generator", "compact") == "compact" else PAPER_DEFAULTS
    settings = {"genres": [], **defaults, **{name: value for name, value in settings.items() if name not in RETIRED}}
    _check(settings)
    return Recipe(**settings)


def _check(settings: dict[str, Any]) -> None:
    kinds = {own.name: type(getattr(Recipe([]), own.name)) for own in fields(Recipe)}
    for name, value in settings.items():
        if name not in kinds:
            raise UsageError(f"unknown setting '{name}': choose from {', '.join(kinds)}")
        if not isinstance(value, (int, float) if kinds[name] is float else kinds[name]):
            raise UsageError(f"setting '{name}' must be of type {kinds[name].__name__}, not {value!r}")
        if isinstance(value, int | float) and value < (name in AT_LEAST_ONE):
            raise UsageError(f"setting '{name}' must be at least {int(name in AT_LEAST_ONE)}")
    for name, choices in (("generator", GENERATORS), ("variant", VARIANTS)):
        if settings.get(name, choices[0]) not in choices:
            raise UsageError(f"unknown {name} '{settings[name]}': choose from {', '.join(choices)}")
    if settings.get("classifier_weight") and not settings.get("critic"):
        raise UsageError("classifier_weight needs --critic, the run folder of a CNN classifier")
