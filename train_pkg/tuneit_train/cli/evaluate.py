from pathlib import Path
from typing import Annotated

import typer

import tuneit
from tuneit.batch.files import check_output, output_path
from tuneit.cli.shell import ForceOption, JobsOption
from tuneit_train.cli.options import DataOption, JudgesOption


def evaluate(
    model: Annotated[Path, typer.Argument(metavar="MODEL_DIR", help="An exported model.")],
    data: DataOption,
    judges: JudgesOption = None,
    split: Annotated[str, typer.Option(metavar="test|validation", help="Tune on validation; report on test.")] = "test",
    limit: Annotated[int | None, typer.Option(min=1, help="Songs or phrases a direction.", show_default="all")] = None,
    rows: Annotated[
        list[str] | None, typer.Option("--row", help="Only this row, such as model, beside copy. Repeatable.")
    ] = None,
    sources: Annotated[
        list[str] | None, typer.Option("--from", metavar="GENRE", help="Only from this genre. Repeatable.")
    ] = None,
    targets: Annotated[
        list[str] | None, typer.Option("--to", metavar="GENRE", help="Only to this genre. Repeatable.")
    ] = None,
    strength: float = 1.0,
    seed: int = 0,
    reharmonise: Annotated[float | None, typer.Option(show_default="the genre's")] = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE", help="Save the figures as JSON.")
    ] = None,
    picture: Annotated[
        str | None, typer.Option(metavar="FILE", help="Save some phrases before and after, as PNG.")
    ] = None,
    jobs: JobsOption = None,
    force: ForceOption = False,
) -> None:
    """Measure transfers beside real music and ways to cheat or, on labelled data, the analysis."""
    from tuneit_train.data.dataset import ARCHIVE, Dataset
    from tuneit_train.data.labelled import LABELLED, Labelled
    from tuneit_train.evaluation import evaluate as evaluating
    from tuneit_train.evaluation.analysis import evaluate_analysis
    from tuneit_train.evaluation.tables import analysis_table, halves_table, idiom_table, score_table, texture_table
    from tuneit_train.json_files import write_json

    for path in filter(None, (output, picture)):
        check_output(output_path(path), [], force)
    if (data / LABELLED).exists():
        figures = evaluate_analysis(tuneit.load_model(model), Labelled(data), split, limit, jobs)
        if output:
            write_json(Path(output), figures)
        print(analysis_table(figures))
        if not (data / ARCHIVE).exists():
            return
    loaded, dataset, settings = (
        tuneit.load_model(model),
        Dataset(data),
        tuneit.Settings(strength=strength, seed=seed, reharmonise=reharmonise),
    )
    report = evaluating.evaluate(
        loaded,
        dataset,
        tuneit.load_model(judges) if judges else None,
        split,
        limit,
        rows,
        settings,
        jobs,
        sources,
        targets,
    )
    if output:
        write_json(Path(output), report)
    if picture:
        from tuneit_train.evaluation.pictures import before_and_after
        from tuneit_train.plots import save_figure

        source, target = next(iter(report["directions"])).split(" to ")
        save_figure(before_and_after({f"as {target}": loaded}, dataset, source, target, split), Path(picture))
    print(score_table(report), idiom_table(report), halves_table(report), texture_table(report), sep="\n\n")
