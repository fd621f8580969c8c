"""Runs the benchmark suites, saves their figures and rewrites the tables in docs/.

Usage: TUNEIT_SONGS=FOLDER python benchmarks/speed.py [PYTEST OPTIONS]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from doc_tables import RESULTS, rewrite_docs
from tuneit.bench.report import hardware_name
from tuneit_train.json_files import write_json


def main(*options):
    with tempfile.TemporaryDirectory() as scratch:
        raw = Path(scratch, "raw.json")
        subprocess.run(
            [sys.executable, "-m", "pytest", Path(__file__).parent, f"--benchmark-json={raw}", *options], check=True
        )
        runs = json.loads(raw.read_bytes())["benchmarks"]
    measured = {}
    for run in runs:
        way = run["extra_info"].pop("way", None) or run["params"]["way"]
        measured.setdefault(run["group"], {})[way] = {"seconds": round(run["stats"]["median"], 4), **run["extra_info"]}
    # A partial run replaces whole groups, so every ratio still comes from one run on one machine.
    path = RESULTS / "speed.json"
    saved = json.loads(path.read_bytes()) if path.exists() else {}
    kept = saved["work"] if saved.get("hardware") == hardware_name() else {}
    write_json(path, {"hardware": hardware_name(), "work": kept | measured})
    rewrite_docs()


if __name__ == "__main__":
    main(*sys.argv[1:])
