"""Rewrites the tables in docs/ from the figures in results/.

Usage: python benchmarks/doc_tables.py
"""

import json
import re
from pathlib import Path

from arrangement_tables import balance_table, form_table, harmony_table
from tuneit.cli.tables import markdown_table
from tuneit_train.evaluation.tables import SCORES, analysis_table, percent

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
    "likelihood": ("", ""),
}
BASELINES = {"paper": "the paper's way", "mma": "MMA"}
PAPER_DIRECTIONS = ("jazz to classic", "classic to jazz")


def result(name):
    return json.loads((RESULTS / f"{name}.json").read_bytes())


def speed():
    rows = []
    for work, ways in result("speed")["work"].items():
        if name := next((name for name in BASELINES if name in ways), None):
            ours, theirs = ways["tuneit"], ways[name]
            memory = f"{ours['megabytes']} / {theirs['megabytes']}" if "megabytes" in ours else ""
            rows.append(
                [work, f"{ours['seconds']:.3g}", BASELINES[name], f"{theirs['seconds'] / ours['seconds']:.1f}", memory]
            )
    return markdown_table(["work", "seconds", "against", "times as fast", "peak MB, ours / theirs"], rows)


def other_speeds():
    works = ((work, ways) for work, ways in result("speed")["work"].items() if not ways.keys() & BASELINES.keys())
    rows = [[work, ", ".join(f"{way} {own['seconds']:.2g}" for way, own in ways.items())] for work, ways in works]
    return markdown_table(["work", "seconds"], rows)


def analysis():
    return analysis_table(result("analysis"))


STAGES = {
    "no network": ("shipped", "no network"),
    "likelihood": ("likelihood", "model"),
    "CycleGAN": ("shipped", "model"),
}
STAGE_MEASURES = ("root", "fifth", "steps", "repeats", "semitone_in", "movement", "third", "parallels", "root_heard")


def judged(report, target, system="model"):
    """The lowest and the highest share, over the source genres."""
    shares = [
        100 * rows[system]["cnn"][0] for name, rows in report["directions"].items() if name.endswith(f" to {target}")
    ]
    return f"{min(shares):.0f}-{max(shares):.0f}"


def idiom_cells(row, names):
    return [f"{row[name][0]:.2f}" if row.get(name) else "" for name in names]


def stages():
    rows = []
    for genre in ("classic", "jazz", "pop"):
        real = result("shipped")["real"][genre]
        rows.append([genre, "real", f"{100 * real['cnn'][0]:.0f}", *idiom_cells(real["idiom"], STAGE_MEASURES)])
        for stage, (name, system) in STAGES.items():
            cells = idiom_cells(result(name)["idiom"][genre][system], STAGE_MEASURES)
            rows.append(["", stage, judged(result(name), genre, system), *cells])
    return markdown_table(["to", "row", "judge", *STAGE_MEASURES], rows)


def genres():
    rows = []
    for genre, systems in sorted((result("more-genres")["idiom"] | result("shipped")["idiom"]).items()):
        report = result("shipped" if genre in result("shipped")["idiom"] else "more-genres")
        real, ours = report["real"][genre], systems["model"]
        outside = [
            f"{name} {ours[name][0]:.2f} ({low:.2f}-{high:.2f})"
            for name, (low, high) in real["usual_idiom"].items()
            if ours.get(name) and not low <= ours[name][0] <= high
        ]
        halves = (
            f"{100 * real['halves'][f'{part} network'][0]:.0f} / {100 * real['halves'][f'{part} transposed'][0]:.0f}"
            for part in ("bass", "chords")
        )
        rows.append(
            [genre, f"{judged(report, genre)} / {100 * real['cnn'][0]:.0f}", *halves, ", ".join(outside) or "none"]
        )
    return markdown_table(["to", "judge / real", "bass", "chords", "idiom outside the middle 80% of real songs"], rows)


def table_1():
    rows = []
    for kind, paper in PAPER_TABLE_1.items():
        run = result(f"paper/classifier-{kind}")
        test = run["scores"]["test"]["phrases"]
        settings = ", ".join(f"{name} {value}" for name, value in run["recipe"].items() if name != "seed")
        rows.append([kind, paper, test["all"], test["classic"], test["jazz"], settings])
    return markdown_table(["classifier", "paper", "ours", "classic", "jazz", "chosen"], rows)


def paper_transfers(*names, systems=("model",), idiom=("bass_pitch", "root")):
    scores = ("mlp", "transfer_strength", "cnn", "gap_closed", "harmony_kept")
    rows = []
    for column, direction in enumerate(PAPER_DIRECTIONS):
        for name in names:
            for system in systems:
                row, is_model = result(f"paper/{name}")["directions"][direction][system], system == "model"
                label, paper = (name, PAPER_TRANSFER[name][column]) if is_model else (system, "")
                bass = idiom_cells(row.get("idiom", {}), idiom)
                rows.append([direction, label, paper, *(percent(row.get(score)) for score in scores), *bass])
    return markdown_table(["direction", "row", "paper", *(SCORES[score] for score in scores), *idiom], rows)


TABLES = {
    "speed": speed,
    "analysis": analysis,
    "arranged-harmony": lambda: harmony_table(result("arrangement")),
    "arranged-form": lambda: form_table(result("arrangement")),
    "arranged-balance": lambda: balance_table(result("arrangement")),
    "other-speeds": other_speeds,
    "stages": stages,
    "genres": genres,
    "table-1": table_1,
    "table-2": lambda: paper_transfers("likelihood", "baseline", "aux", "triplet", "aux-triplet"),
    "networks": lambda: paper_transfers("resnet9", "unet", idiom=()),
    "paper-references": lambda: paper_transfers("baseline", systems=("copy", "low A", "octave up", "real music")),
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
