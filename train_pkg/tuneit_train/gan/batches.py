"""Training phrases as tensors that stay on the device."""

import numpy as np
import torch
from torch import Tensor

from tuneit.analysis.step_chart import StepChart
from tuneit.analysis.swing import STRAIGHT, TRIPLET
from tuneit.arranger.consonance import class_costs
from tuneit.arranger.form import find_form
from tuneit.arranger.placing import place_style
from tuneit.arranger.sheet import chroma_stretches, harmony_planes
from tuneit.arranger.sketch import BASS_LENGTH, CHORD_SIZE, parts_of, sketch_of
from tuneit.errors import TuneitError
from tuneit.music.arrays import (
    OnnxValue,
)
from tuneit.music.piano_roll import PHRASE_BEATS, PHRASE_STEPS, SOUNDING, piano_roll, roll_row
from tuneit.styles.style import Style
from tuneit_train.data.dataset import Dataset

Batch = dict[str, Tensor]
# Bits of a cell.
LEAD_SOUNDING, LEAD_ONSET, BASS_ONSET, CHORD_ONSET = 1, 2, 4, 8
PHRASES_PER_SONG = 16


def load_genre(data: Dataset, genre: str, split: str, limit: int, books: list[list[Style]]) -> Batch:
    """Lead sheets, with a style of each book laid over them; or plain rolls if there are no books."""
    rng = np.random.default_rng(0)
    parts: list[dict[str, OnnxValue]] = []
    total, most = 0, PHRASES_PER_SONG if split == "train" else 2
    for entry in data.entries(genre, split):
        if not books:
            song = {"roll": data.phrases(entry)[:, SOUNDING]}
        elif (chart := data.chart(entry)) and len(chart.beats) >= PHRASE_BEATS:
            song = _sheets(chart, [book[rng.integers(len(book))] for book in books])
        else:
            continue
        chosen = rng.permutation(len(next(iter(song.values()))))[: min(most, limit - total)]
        parts.append({name: values[chosen] for name, values in song.items()})
        total += len(chosen)
        if total == limit:
            break
    if not total:
        raise TuneitError(f"{data.folder}: no accompanied {genre} phrases in the {split} split")
    return {name: torch.from_numpy(np.concatenate([part[name] for part in parts])) for name in parts[0]}


def draw(phrases: Batch, size: int) -> Batch:
    any_field = next(iter(phrases.values()))
    rows = torch.randint(len(any_field), (size,), device=any_field.device)
    return {name: values[rows] for name, values in phrases.items()}


def _sheets(chart: StepChart, styles: list[Style]) -> dict[str, OnnxValue]:
    lead = piano_roll(chart.lead, chart.steps).view(np.uint8)
    cells = lead[0] * LEAD_SOUNDING + lead[1] * LEAD_ONSET
    for part, flag in zip(parts_of(chart), (BASS_ONSET, CHORD_ONSET), strict=True):
        cells[part["step"], roll_row(part["pitch"])] |= flag
    form, count = find_form(chart), len(chart.beats) // PHRASE_BEATS

    def cut(values: OnnxValue, size: int) -> OnnxValue:
        return values[: count * size].reshape(count, size, *values.shape[1:])

    planes = harmony_planes(chart)
    # A transfer takes out the input's swing, so that must not thin the figures.
    offbeat = np.where(chart.beats["ternary"], TRIPLET, STRAIGHT)
    laid = [place_style(style, chart, form, offbeat)[0] for style in styles]
    costs = [class_costs(chart, planes, sketch).swapaxes(0, 1) for sketch in laid]
    fields = {
        "cells": cut(cells, PHRASE_STEPS),
        "harmony": cut(planes.astype(np.float16), PHRASE_BEATS),
        "stretch": cut(chroma_stretches(chart), PHRASE_BEATS),
        "sketch": cut(sketch_of(chart), PHRASE_STEPS),
        "laid": np.stack([cut(sketch, PHRASE_STEPS) for sketch in laid], axis=1),
        "costs": np.stack([cut(table, PHRASE_STEPS).swapaxes(1, 2) for table in costs], axis=1),
    }
    accompanied = np.count_nonzero(fields["sketch"][..., [BASS_LENGTH, CHORD_SIZE]], axis=(1, 2)) >= 4
    return {name: values[accompanied] for name, values in fields.items()}
