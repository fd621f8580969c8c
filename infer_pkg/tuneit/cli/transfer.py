import json
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import tuneit
from tuneit.cli.shell import FAILED, DeviceOption, ForceOption, JobsOption, JsonOption, ModelOption, complain, notice
from tuneit.errors import MidiError, TuneitError
from tuneit.report.text import printable

if TYPE_CHECKING:
    from tuneit import Transfer


def transfer(
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="MIDI files, or folders of them.")],
    to: Annotated[str, typer.Option("--to", metavar="GENRE", help="The genre to write in; tuneit info lists them.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A file for one input, a folder for several.")
    ] = None,
    source: Annotated[
        str | None, typer.Option("--from", metavar="GENRE", help="The song's own genre.", show_default="detected")
    ] = None,
    strength: Annotated[float, typer.Option(help="From 0, the notes unchanged, to 1, fully rewritten.")] = 1.0,
    seed: Annotated[int, typer.Option(help="Another seed gives another take.")] = 0,
    melody_track: Annotated[
        int | None,
        typer.Option(metavar="N", help="The tune's track, as tuneit info numbers it.", show_default="detected"),
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="TRACK|drums", help="Pass a track through, by number or name. Repeatable."),
    ] = None,
    report: Annotated[bool, typer.Option("--report", help="Also write a page that plays before and after.")] = False,
    audio: Annotated[bool, typer.Option("--audio", help="Also write a WAV file, with FluidSynth.")] = False,
    soundfont: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The SoundFont for --audio.", show_default="the system's")
    ] = None,
    model: ModelOption = None,
    device: DeviceOption = "auto",
    jobs: JobsOption = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Rewrite songs in another genre. Without -o, song.mid becomes song.jazz.mid."""
    from tuneit.batch.destinations import Job
    from tuneit.batch.sidecars import Sidecars

    settings = tuneit.Settings(source, strength, seed, melody_track, tuple(keep or ()))
    loaded = tuneit.load_model(model, device)
    target, sidecars = loaded.target(to), Sidecars.wanted(report, audio, soundfont)
    results: Iterable[Transfer]
    if len(inputs) == 1 and not inputs[0].is_dir():
        job = Job.single(inputs[0], target, output)
        try:
            sidecars.check(job.input, job.output, force)
            results = [tuneit.transfer(job.input, to, job.output, settings=settings, model=loaded, force=force)]
        except MidiError as error:
            results = [tuneit.Transfer(job.input, job.output, target, error=str(error))]
    else:
        results = tuneit.transfer_many(inputs, to, output, settings=settings, model=loaded, force=force, jobs=jobs)

    outcomes = set()
    for result in results:
        extras: list[Path] = []
        try:
            extras = sidecars.write(result, loaded, force)
        except TuneitError as error:
            result = replace(result, error=str(error))
        _print(result, extras, as_json)
        outcomes.add(bool(result.error))
    if not outcomes:
        raise TuneitError(f"{inputs[0]}: no MIDI files found")
    if True in outcomes:
        raise typer.Exit(FAILED)


def _print(result: "Transfer", extras: list[Path], as_json: bool) -> None:
    for message in result.notices:
        notice(f"{result.input}: {message}")
    if result.error:
        complain(result.error)
    if as_json:
        print(json.dumps(asdict(result) | {"also_wrote": extras}, default=str))
    elif result.skipped:
        notice(f"{result.output}: already done (--force writes it again)")
    elif not result.error:
        print(printable(f"{result.input} -> {', '.join(map(str, [result.output, *extras]))}"))
        if result.before and result.after:
            print(printable(f"  genre     {_verdict(result.before)} -> {_verdict(result.after)}"))
        print(f"  kept      melody {result.melody_kept:.0%}, harmony {result.harmony_kept:.0%}")
        print(f"  left out  {'drums (--keep drums passes them through)' if result.left_out else 'nothing'}")


def _verdict(probabilities: dict[str, float]) -> str:
    genre, probability = max(probabilities.items(), key=lambda item: item[1])
    return f"{genre} {probability:.0%}"
