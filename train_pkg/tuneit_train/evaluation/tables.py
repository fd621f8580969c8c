"""An evaluation as Markdown tables."""

from typing import Any

from tuneit.cli.tables import markdown_table

SCORES = {
    "cnn": "CNN judge",
    "mlp": "paper's MLP",
    "transfer_strength": "strength",
    "gap_closed": "gap closed",
    "harmony_kept": "harmony",
    "top_voice_kept": "top voice",
    "new_notes": "new notes",
}


def percent(value: list[float] | None) -> str:
    """The value and half the width of its interval."""
    return f"{100 * value[0]:.1f} ±{50 * (value[2] - value[1]):.1f}" if value else ""


def score_table(report: dict[str, Any]) -> str:
    rows = [
        [direction, system, *(percent(row.get(name)) for name in SCORES)]
        for direction, systems in report["directions"].items()
        for system, row in systems.items()
    ]
    rows += [
        [f"real {g}", report["split"], *(percent(row.get(name)) for name in SCORES)]
        for g, row in report["real"].items()
    ]
    return markdown_table(["direction", "row", *SCORES.values()], rows)


def texture_table(report: dict[str, Any]) -> str:
    """Real music's means and, as multiples of them, its usual range and the model's means. Nothing multiplies 0."""
    columns = {}
    for genre, real in report["real"].items():
        columns[f"real {genre}"] = {
            name: "{:.3g} (x{:.1f}-{:.1f})".format(value, *(edge / value for edge in real["usual_texture"][name]))
            if value
            else "0"
            for name, value in real["texture"].items()
        }
        for direction, systems in report["directions"].items():
            if direction.endswith(f" to {genre}") and "model" in systems:
                ours = systems["model"]["texture"]
                columns[direction] = {
                    name: f"x{ours[name] / value:.2f}" if value else f"{ours[name]:.3g}"
                    for name, value in real["texture"].items()
                }
    names = next(iter(columns.values()))
    return markdown_table(
        ["measure", *columns], [[name, *(column[name] for column in columns.values())] for name in names]
    )


def idiom_table(report: dict[str, Any]) -> str:
    """For each target: real music, with the range of the middle 80% of its songs, and then the transfers."""
    columns = {}
    for genre, systems in report["idiom"].items():
        real = report["real"][genre]
        columns[f"real {genre}"] = {
            name: "{} ({:.2f}-{:.2f})".format(_mean(real["idiom"][name]), *usual)
            for name, usual in real["usual_idiom"].items()
        }
        columns |= {
            f"{system} to {genre}": {name: _mean(own) for name, own in row.items()} for system, row in systems.items()
        }
    names = dict.fromkeys(name for column in columns.values() for name in column)
    return markdown_table(
        ["measure", *columns], [[name, *(own.get(name, "") for own in columns.values())] for name in names]
    )


def halves_table(report: dict[str, Any]) -> str:
    halves = {genre: real["halves"] for genre, real in report["real"].items()}
    names = sorted(next(iter(halves.values())))
    return markdown_table(
        ["other half", *names], [[genre, *(percent(own[name]) for name in names)] for genre, own in halves.items()]
    )


def _mean(value: list[float] | None) -> str:
    return f"{value[0]:.2f}" if value else ""


def analysis_table(report: dict[str, Any]) -> str:
    rows = [
        [task, row["pieces"], name, f"{value[0]:.3f} ±{(value[2] - value[1]) / 2:.3f}"]
        for task, row in report.items()
        for name, value in row.items()
        if name != "pieces" and value
    ]
    return markdown_table(["task", "pieces", "measure", "score"], rows)
