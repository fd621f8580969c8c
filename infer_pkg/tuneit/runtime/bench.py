"""Times a model's networks, and the stages of one transfer, on a real tune."""

import platform
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np

import tuneit
from tuneit.analysis.analyse import Analysis, analyse
from tuneit.analysis.lead_sheet import TICKS, LeadSheet, lead_sheet
from tuneit.arranger.arranger import arrange
from tuneit.arranger.band import BandGenerator
from tuneit.arranger.features import note_features
from tuneit.arranger.following import follow
from tuneit.arranger.form import find_form
from tuneit.arranger.placing import place_style
from tuneit.arranger.settings import Settings
from tuneit.batch.workers import usable_cores
from tuneit.midi.read import parse_midi
from tuneit.midi.write import midi_bytes
from tuneit.music.array_tools import percentile
from tuneit.music.arrays import OnnxValue, Slots
from tuneit.music.piano_roll import PHRASE_BEATS, SOUNDING
from tuneit.music.song import groups
from tuneit.runtime.classifier import encode, played_phrases
from tuneit.runtime.devices import Session
from tuneit.runtime.model import Model
from tuneit.styles.band_notes import DRUMS
from tuneit.styles.style import Part

SONG = Path(__file__).with_name("bench.mid")
BATCH_SIZES = (1, 8, 32)
FEWEST_RUNS = {50: 3, 95: 40, 99: 200}  # for each percentile
SONG_SHARE = 0.15  # of the time
COLD_START = """
import sys, tuneit
model = tuneit.load_model(sys.argv[1], sys.argv[2], int(sys.argv[3]))
list(map(model.generator, model.manifest.generators)), list(map(model.classifier, model.manifest.classifiers))
"""


def measure(model: Model, seconds: float = 8.0) -> dict[str, Any]:
    """Latencies include copying to and from the device. `auto` measures the GPU if there is one."""
    model = replace(model.for_batch(repays_gpu=True), threads=model.threads)
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", COLD_START, model.folder, model.device, str(model.threads)], check=True)
    cold_start = time.perf_counter() - started
    networks = list(_networks(model, analyse(parse_midi(SONG.read_bytes()), model)))
    budget = seconds * (1 - SONG_SHARE) / (len(networks) * len(BATCH_SIZES))
    return {
        "hardware": hardware_name(),
        "provider": networks[0][1].provider,
        "threads": model.threads or usable_cores(),
        "onnxruntime": sys.modules["onnxruntime"].__version__,
        "tuneit": tuneit.__version__,
        "cold_start_ms": round(1000 * cold_start),
        "networks": [row for network in networks for row in _latencies(*network, budget, seconds / len(networks))],
        "song": _stages(model, seconds * SONG_SHARE) if model.manifest.generators else None,
    }


def hardware_name() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    processor = next(
        (line.partition(":")[2].strip() for line in lines if line.startswith("model name")), platform.processor()
    )
    return f"{processor or platform.machine()}, {usable_cores()} cores, {platform.system()}"


def band_slots(band: BandGenerator, analysis: Analysis) -> tuple[Slots, LeadSheet, dict[int, Part]]:
    """What the band has to voice in a song."""
    analysis, ((style, _), *_) = band.cast(analysis, Settings())
    sheet, form = lead_sheet(analysis), find_form(analysis)
    placed = place_style(style, sheet, form)
    return follow(placed[placed["part"] != DRUMS], sheet, form), sheet, style.parts


def _band_phrases(band: BandGenerator, analysis: Analysis) -> list[list[OnnxValue]]:
    slots, sheet, parts = band_slots(band, analysis)
    features = note_features(slots, sheet, parts, band.genre_number)
    return [
        [features.categories[rows], features.classes[rows]]
        for rows in groups(slots["tick"] // (TICKS * PHRASE_BEATS)).values()
    ]


def _networks(model: Model, analysis: Analysis) -> Iterator[tuple[str, Session, str, list[list[OnnxValue]]]]:
    cut, seen = played_phrases(analysis.song, model)[1][:, None], set()
    for target in model.manifest.generators:
        generator = model.generator(target)
        if not isinstance(generator, BandGenerator):
            yield (
                f"to {target}",
                generator.session,
                "redrawn",
                [[roll[:, SOUNDING, None].astype(np.float32)] for roll in cut],
            )
        elif generator.session not in seen:
            seen.add(generator.session)
            yield "band", generator.session, "alone", _band_phrases(generator, analysis)
    for name, network in model.manifest.classifiers.items():
        if network.cpu_only and model.device == "cuda":
            continue
        classifier = model.classifier(name)
        heard = encode(analysis.song, network.encoding, model)[1][:, None]
        yield name, classifier.session, "probabilities", [[classifier.inputs(phrase)] for phrase in heard]


def _latencies(
    name: str, session: Session, output: str, phrases: list[list[OnnxValue]], budget: float, longest: float
) -> Iterator[dict[str, Any]]:
    a_phrase = 0.0
    for size in BATCH_SIZES:
        if a_phrase * size > longest / 2:
            return
        batch = [np.concatenate(own) for own in zip(*islice(cycle(phrases), size), strict=True)]
        times = _repeat(partial(session.run, output, *batch), budget)
        a_phrase = float(np.mean(times)) / size
        percentiles = {
            f"p{rank}_ms": round(1000 * float(percentile(np.array(times), rank)), 2) if len(times) >= fewest else None
            for rank, fewest in FEWEST_RUNS.items()
        }
        yield {
            "network": name,
            "batch": size,
            **percentiles,
            "phrases_a_second": round(1 / a_phrase, 1),
            "runs": len(times),
        }


def _repeat(work: Callable[[], object], seconds: float) -> list[float]:
    """One run to warm up, then as many as fit, and at least one."""
    work()
    times: list[float] = []
    while not times or sum(times) < seconds:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return times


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


def _stages(model: Model, seconds: float) -> dict[str, Any]:
    generator = model.generator(next(iter(model.manifest.generators)))
    session = _TimedSession(generator.session)
    generator, rounds = replace(generator, session=session), []

    def transfer() -> None:
        session.seconds, started = 0.0, time.perf_counter()
        song, read = parse_midi(SONG.read_bytes()), time.perf_counter()
        analysis, encoded = analyse(song, model), time.perf_counter()
        result, decoded = arrange(analysis, generator, Settings()).song, time.perf_counter()
        midi_bytes(result)
        inferred = encoded + session.seconds
        rounds.append(np.diff([started, read, encoded, inferred, decoded, time.perf_counter()]))

    _repeat(transfer, seconds)
    song, medians = parse_midi(SONG.read_bytes()), 1000 * np.median(rounds[1:], axis=0)
    stages = zip(("read", "encode", "infer", "decode", "write", "total"), [*medians, medians.sum()], strict=True)
    size = {"song_seconds": round(float(song.seconds(song.length))), "notes": len(song.notes)}
    return size | {f"{stage}_ms": round(float(value), 1) for stage, value in stages}
