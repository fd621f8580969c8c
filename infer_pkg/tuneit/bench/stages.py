"""Where the time of one song goes."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from tuneit.analysis.analyse import Analysis, analyse
from tuneit.analysis.bars import find_bars
from tuneit.analysis.chords import find_chords
from tuneit.analysis.lead_sheet import LeadSheet, lead_sheet
from tuneit.analysis.melody import find_melody
from tuneit.analysis.sections import find_sections
from tuneit.arranger.arranger import arrange
from tuneit.arranger.band import BandGenerator
from tuneit.arranger.following import follow
from tuneit.arranger.form import find_form
from tuneit.arranger.placing import place_style
from tuneit.arranger.settings import Settings
from tuneit.bench.timing import timed_runs
from tuneit.genre.histograms import phrase_histograms
from tuneit.midi.read import parse_midi
from tuneit.midi.write import midi_bytes
from tuneit.music.arrays import OnnxValue, Slots
from tuneit.performance.mixing import mix
from tuneit.performance.tracks import build_song
from tuneit.runtime.devices import Session
from tuneit.runtime.model import Model
from tuneit.styles.band_notes import DRUMS
from tuneit.styles.style import Part


class _TimedSession(Session):
    """Shares an open session, and counts the time spent inside it."""

    def __init__(self, session: Session) -> None:
        vars(self).update(vars(session))
        self.seconds = 0.0

    def run_for(self, outputs: list[str], *inputs: OnnxValue) -> list[OnnxValue]:
        started = time.perf_counter()
        results = super().run_for(outputs, *inputs)
        self.seconds += time.perf_counter() - started
        return results


def transfer_times(model: Model, midi: bytes, seconds: float) -> dict[str, Any]:
    """Around the generator's network: `encode` is the analysis, and `decode` the rest of the arranging."""
    generator = model.generator(next(iter(model.manifest.generators)))
    session = _TimedSession(generator.session)
    generator, rounds = replace(generator, session=session), []

    def transfer() -> None:
        session.seconds, started = 0.0, time.perf_counter()
        song, read = parse_midi(midi), time.perf_counter()
        analysis, encoded = analyse(song, model), time.perf_counter()
        result, decoded = arrange(analysis, generator, Settings()).song, time.perf_counter()
        midi_bytes(result)
        inferred = encoded + session.seconds
        rounds.append(np.diff([started, read, encoded, inferred, decoded, time.perf_counter()]))

    timed_runs(transfer, seconds)
    song, medians = parse_midi(midi), 1000 * np.median(rounds[1:], axis=0)
    stages = zip(("read", "encode", "infer", "decode", "write", "total"), [*medians, medians.sum()], strict=True)
    size = {"song_seconds": round(float(song.seconds(song.length))), "notes": len(song.notes)}
    return size | {f"{stage}_ms": round(float(value), 1) for stage, value in stages}


def stage_times(model: Model, midi: bytes, seconds: float) -> list[dict[str, Any]]:
    """The main steps, each by itself, with its features and its network."""
    analysis = analyse(parse_midi(midi), model)
    song, grid = analysis.song, analysis.grid
    stages: dict[str, Callable[[], object]] = {
        "melody": lambda: find_melody(song, model),
        "bars": lambda: find_bars(song, model),
        "chords": lambda: find_chords(song, grid, model),
        "sections": lambda: find_sections(grid, analysis.chart, 0, grid.bar[-1]),
        "histograms": lambda: phrase_histograms(song),
    }
    if model.judge():
        stages["genre check"] = lambda: model.genre_of(song)
    if isinstance(band := next(map(model.generator, model.manifest.generators), None), BandGenerator):
        stages |= _band_stages(band, analysis)
    runs = {name: timed_runs(work, seconds / len(stages)) for name, work in stages.items()}
    return [{"stage": name, "mean_ms": round(float(own.mean()), 2), "runs": len(own)} for name, own in runs.items()]


def _band_stages(band: BandGenerator, analysis: Analysis) -> dict[str, Callable[[], object]]:
    written, slots = band.write(analysis, Settings()), band_slots(band, analysis)
    kept = np.zeros(len(analysis.song.notes), bool)
    return {
        "reharmonise": lambda: band.chords(analysis, band.styles[0], Settings()),
        "place": lambda: band_slots(band, analysis),
        "voice": lambda: band.voice(*slots, np.random.default_rng(0)),
        "perform": lambda: build_song(mix(written, 1.0, kept[analysis.song.is_pitched]), written, kept),
    }


def band_slots(band: BandGenerator, analysis: Analysis) -> tuple[Slots, LeadSheet, dict[int, Part]]:
    """What the band has to voice in a song."""
    analysis, ((style, _), *_) = band.movements(analysis, Settings())
    sheet, form = lead_sheet(analysis), find_form(analysis)
    placed = place_style(style, sheet, form)
    return follow(placed[placed["part"] != DRUMS], sheet, form), sheet, style.parts
