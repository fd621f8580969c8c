"""Rewrites the tables in docs/ from the figures in results/.

Usage: python benchmarks/doc_tables.py
"""

import json
import re
from pathlib import Path

from arrangement_tables import balance_table, form_table, harmony_table
from tuneit.cli.tables import markdown_table
from tuneit_train.evaluation.tables import SCORES, analysis_table, percent, score_table, texture_table

RESULTS = Path(__file__).with_name("results")
DOCS = Path(__file__).parent.parent / "docs"
PAPER_TABLE_1 = {"nb": 78.95, "knn": 61.05, "rf": 84.32, "mlp": 87.72, "cnn": ""}
PAPER_TRANSFER = {  # jazz to classic, classic to jazz
    "baseline": (56, 38),
    "aux": (53, 35),
    "triplet": (69.3, 37.7),
    "aux-triplet": (69.4, 39.3),
    "resnet9": (56, 38),
    "unet": (10, ""),
    "best": (69.4, 39.3),
}
PAPER_DIRECTIONS = ("jazz to classic", "classic to jazz")


def result(name):
    return json.loads((RESULTS / f"{name}.json").read_bytes())


def speed():
    rows = []
    for work, ways in result("speed")["work"].items():
        for way, figures in ways.items():
            ratio = f"{ways['paper']['seconds'] / figures['seconds']:.1f}" if "paper" in ways else ""
            rows.append([work, way, f"{figures['seconds']:.3g}", ratio, figures.get("megabytes", "")])
    return markdown_table(["work", "way", "seconds", "times the paper's speed", "peak MB"], rows)


def analysis():
    return analysis_table(result("analysis"))


def by_metre():
    rows = [
        [direction, metre, row["songs"], f"{row['harmony_kept']:.3f}", f"{row['melody_kept']:.3f}"]
        for direction, systems in result("shipped")["directions"].items()
        for metre, row in systems["model"]["by_metre"].items()
        if direction.startswith("classic")
    ]
    return markdown_table(["direction", "metre", "songs", "harmony", "melody"], rows)


def table_1():
    rows = []
    for kind, paper in PAPER_TABLE_1.items():
        run = result(f"paper/classifier-{kind}")
        test = run["scores"]["test"]["phrases"]
        settings = ", ".join(f"{name} {value}" for name, value in run["recipe"].items() if name != "seed")
        rows.append([kind, paper, test["all"], test["classic"], test["jazz"], settings])
    return markdown_table(["classifier", "paper", "ours", "classic", "jazz", "chosen"], rows)


def paper_transfers(*names, systems=("model",)):
    scores = ("mlp", "transfer_strength", "cnn", "gap_closed", "harmony_kept", "top_voice_kept")
    rows = []
    for column, direction in enumerate(PAPER_DIRECTIONS):
        for name in names:
            for system in systems:
                row, is_model = result(f"paper/{name}")["directions"][direction][system], system == "model"
                label, paper = (name, PAPER_TRANSFER[name][column]) if is_model else (system, "")
                rows.append([direction, label, paper, *(percent(row.get(score)) for score in scores)])
    return markdown_table(["direction", "row", "paper", *(SCORES[score] for score in scores)], rows)


TABLES = {
    "speed": speed,
    "analysis": analysis,
    "arranged-harmony": lambda: harmony_table(result("arrangement")),
    "arranged-form": lambda: form_table(result("arrangement")),
    "arranged-balance": lambda: balance_table(result("arrangement")),
    "scores": lambda: score_table(result("shipped")),
    "texture": lambda: texture_table(result("shipped")),
    "by-metre": by_metre,
    "table-1": table_1,
    "table-2": lambda: paper_transfers("baseline", "aux", "triplet", "aux-triplet"),
    "networks": lambda: paper_transfers("resnet9", "unet"),
    "best": lambda: paper_transfers("best", systems=("model", "copy", "low A", "octave up", "real music")),
}


def rewrite_docs():
    for page in DOCS.glob("*.md"):
        text = page.read_text("utf-8")
        filled = re.sub(
            r"(<!-- ([\w-]+) -->\n).*?(<!-- end -->)", lambda m: f"{m[1]}{TABLES[m[2]]()}\n{m[3]}", text, flags=re.S
        )
        page.write_text(filled, "utf-8")


if __name__ == "__main__":
    rewrite_docs()
