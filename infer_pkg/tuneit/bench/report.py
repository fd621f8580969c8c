"""A model's speed on this machine, measured on a real tune."""

import platform
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import onnxruntime

import tuneit
from tuneit.batch.workers import usable_cores
from tuneit.bench.networks import network_latencies
from tuneit.bench.stages import stage_times, transfer_times
from tuneit.midi.read import parse_midi
from tuneit.runtime.devices import CPU, CUDA
from tuneit.runtime.model import Model

SONG = Path(__file__).with_name("song.mid")
TRANSFER_SHARE, STAGES_SHARE = 0.1, 0.15  # of the time
COLD_START = """
import sys, tuneit
from tuneit.analysis.networks import NETWORKS
model = tuneit.load_model(sys.argv[1], sys.argv[2], int(sys.argv[3]))
list(map(model.generator, model.manifest.generators)), list(map(model.classifier, model.manifest.classifiers))
list(map(model.analysis_session, NETWORKS))
"""


def measure(model: Model, seconds: float = 8.0) -> dict[str, Any]:
    """Latencies include copying to and from the device. `auto` measures the GPU if there is one."""
    model, midi = replace(model.for_batch(repays_gpu=True), threads=model.threads), SONG.read_bytes()
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", COLD_START, model.folder, model.device, str(model.threads)], check=True)
    cold_start = time.perf_counter() - started
    return {
        "hardware": hardware_name(),
        # A session that is asked for CUDA and gets anything else refuses to open.
        "provider": CUDA if model.device == "cuda" else CPU,
        "threads": model.threads or usable_cores(),
        "onnxruntime": onnxruntime.__version__,
        "tuneit": tuneit.__version__,
        "cold_start_ms": round(1000 * cold_start),
        "networks": network_latencies(model, parse_midi(midi), seconds * (1 - TRANSFER_SHARE - STAGES_SHARE)),
        "song": transfer_times(model, midi, seconds * TRANSFER_SHARE) if model.manifest.generators else None,
        "stages": stage_times(model, midi, seconds * STAGES_SHARE),
    }


def hardware_name() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    processor = next(
        (line.partition(":")[2].strip() for line in lines if line.startswith("model name")), platform.processor()
    )
    return f"{processor or platform.machine()}, {usable_cores()} cores, {platform.system()}"
