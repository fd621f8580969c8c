"""Migrates the runs of release 0.1.0, whose compact generator was another network."""

import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tuneit_train.gan.recipe import RETIRED, Recipe
from tuneit_train.gan.starting import LAST
from tuneit_train.runs import load_tensors, read_run, save_tensors

CARRIED_ON = ("step", "judges", "discriminator_optimiser", "scaler")
IDENTITY = ("genres", "generator", "variant")


def has_old_generator(description: dict[str, Any]) -> bool:
    return description["format_version"] == 1 and description["recipe"].get("generator") == "compact"


def saved_recipe(description: dict[str, Any]) -> dict[str, Any]:
    recipe = {name: value for name, value in description["recipe"].items() if name not in RETIRED}
    return {"start_from": "", "named": {}} | recipe


def resumable(run: Path, recipe: Recipe) -> dict[str, Any]:
    """The run's description. An old compact run keeps its step and its discriminators, and gets the new generator."""
    description = read_run(run)
    saved = saved_recipe(description)
    if has_old_generator(description) and all(saved[name] == getattr(recipe, name) for name in IDENTITY):
        if not (kept := run / "format-1").exists():
            shutil.copytree(run, kept)
        if (run / LAST).exists():
            state = {name: value for name, value in load_tensors(run / LAST).items() if name in CARRIED_ON}
            # Even a finished run takes a last step, which saves the new generator.
            save_tensors(run / LAST, state | {"step": min(state["step"], recipe.steps - 1), "progress": {}})
        return {"kind": "cyclegan", "genres": recipe.genres, "recipe": asdict(recipe)}
    return description | {"recipe": saved}
