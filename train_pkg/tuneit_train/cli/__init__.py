"""The tuneit-train command."""

import sys

from tuneit.cli.shell import FAILED, complain, new_app, run
from tuneit_train.cli import analysis, classifier, cyclegan, evaluate, export, prepare, study

app = new_app("Train, export and evaluate models for tuneit.", "tuneit-train prepare songs/ --out data/mine")
for command, example in (
    (prepare.prepare, "songs/ --out data/mine"),
    (classifier.classifier, "--data data/mine --kind cnn --out runs/cnn"),
    (cyclegan.cyclegan, "--data data/mine --genres jazz classic --out runs/gan"),
    (analysis.analysis, "--data data/labelled --network chords --out runs/chords"),
    (export.export, "runs/gan runs/cnn --out my-model"),
    (evaluate.evaluate, "my-model --data data/mine"),
):
    app.command(epilog=f"Example: tuneit-train {command.__name__} {example}")(command)
app.add_typer(study.app, name="study")


def main() -> None:
    try:
        run(app, "tuneit-train")
    except ModuleNotFoundError as error:
        complain(f"training needs {error.name}: install the [train] extra, as in pip install '.[train]'")
        sys.exit(FAILED)
