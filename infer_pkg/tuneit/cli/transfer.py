import json
import sys
from collections.abc import Iterable
from contextlib import redirect_stdout
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import tuneit
from tuneit.batch.files import is_folder
from tuneit.cli.shell import (
    FAILED,
    STREAM,
    ChartOption,
    DeviceOption,
    ForceOption,
    JobsOption,
    JsonOption,
    MelodyOption,
    ModelOption,
    complain,
    notice,
    source_of,
)
from tuneit.errors import MidiError, TuneitError, UsageError
from tuneit.music.text import printable

if TYPE_CHECKING:
    from tuneit import Model, Settings, Transfer


def transfer(
    inputs: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="MIDI files, folders of them, or - for stdin.")
    ],
    to: Annotated[
        str | None, typer.Option("--to", metavar="GENRE", help="The genre to write in; tuneit styles lists them.")
    ] = None,
    style: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="One of the genre's styles.", show_default="one that suits the song"),
    ] = None,
    like: Annotated[
        Path | None, typer.Option(metavar="EXAMPLE.mid", help="Play in this file's style, in place of a genre's.")
    ] = None,
    like_bars: Annotated[
        str | None, typer.Option(metavar="9-16", help="The example's bars to learn from.", show_default="its steadiest")
    ] = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="PATH", help="A file, a folder, or - for stdout.")
    ] = None,
    source: Annotated[
        str | None, typer.Option("--from", metavar="GENRE", help="The song's own genre.", show_default="detected")
    ] = None,
    strength: Annotated[float, typer.Option(help="From 0, the notes unchanged, to 1, fully rewritten.")] = 1.0,
    seed: Annotated[int, typer.Option(help="Another seed gives another take.")] = 0,
    melody_track: MelodyOption = None,
    chart: ChartOption = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="PART|drums", help="Pass a part through: a track's number, ch3 or a name. Repeatable."),
    ] = None,
    without: Annotated[
        list[str] | None,
        typer.Option(metavar="PART", help="Leave out one of the band's parts, such as drums. Repeatable."),
    ] = None,
    reharmonise: Annotated[
        float | None,
        typer.Option(
            metavar="0..1", help="From 0, the song's own chords, to 1, the boldest.", show_default="the genre's"
        ),
    ] = None,
    intro: Annotated[
        int | None,
        typer.Option(metavar="BARS", help="Add an introduction.", show_default="only where the song has room"),
    ] = None,
    tempo: Annotated[
        str,
        typer.Option(metavar="auto|keep|BPM", help="auto steadies rubato for a band with drums; BPM sets one tempo."),
    ] = "auto",
    transpose: Annotated[int, typer.Option(metavar="SEMITONES", help="Change the key, up or down.")] = 0,
    quantise: Annotated[
        bool, typer.Option("--quantise", "--quantize", help="Put every note on a grid, for a notation program.")
    ] = False,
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
    is_single, to_stdout = len(inputs) == 1 and not is_folder(inputs[0]), output == STREAM
    loaded = tuneit.load_model(model, device)
    loaded = loaded.for_one_song() if is_single else loaded

    from tuneit.api import checked_wishes
    from tuneit.batch.destinations import Job
    from tuneit.batch.sidecars import Sidecars

    settings = tuneit.Settings(
        source, strength, seed, melody_track, keep or (), chart, style, without or (), like, like_bars
    )
    settings = replace(
        settings, reharmonise=reharmonise, intro=intro, tempo=tempo, transpose=transpose, quantise=quantise
    )
    target, settings = checked_wishes(to, settings, {}, loaded)
    sidecars = Sidecars.wanted(report, audio, soundfont)
    results: Iterable[Transfer]
    if to_stdout or Path(STREAM) in inputs:
        if not is_single or report or audio:
            raise UsageError("- stands for one song, and goes with neither --report nor --audio")
        _stream(inputs[0], output or STREAM, to, settings, loaded, force, as_json)
        return
    if is_single:
        job = Job.single(inputs[0], target, output)
        try:
            sidecars.check(job.input, job.output, force)
            results = [tuneit.transfer(job.input, to, job.output, settings=settings, model=loaded, force=force)]
        except MidiError as error:
            results = [tuneit.Transfer(job.input, job.output, target=target, error=str(error))]
    else:
        results = tuneit.transfer_many(inputs, to, output, settings=settings, model=loaded, force=force, jobs=jobs)

    outcomes = set()
    for result in results:
        extras: list[Path] = []
        try:
            extras = sidecars.write(result, settings, loaded, force)
        except TuneitError as error:
            result = replace(result, error=str(error))
        _print(result, extras, as_json)
        outcomes.add(bool(result.error))
    if not outcomes:
        raise TuneitError(f"{inputs[0]}: no MIDI files found")
    if True in outcomes:
        raise typer.Exit(FAILED)


def _stream(
    path: Path, output: str, to: str | None, settings: "Settings", model: "Model", force: bool, as_json: bool
) -> None:
    """One song from stdin or to stdout. Where the song takes stdout, the summary goes to stderr."""
    if output == STREAM and sys.stdout.isatty():
        raise UsageError("a MIDI file would garble the terminal: pipe it on, or give -o FILE")
    result = tuneit.rewrite(source_of(path), to, settings=settings, model=model)
    if output == STREAM:
        sys.stdout.buffer.write(result.to_bytes())
        sys.stdout.flush()
    else:
        result.save(output, force=force)
    with redirect_stdout(sys.stderr if output == STREAM else sys.stdout):
        _print(tuneit.Transfer.of(result, path, Path(output)), [], as_json)


def _print(result: "Transfer", extras: list[Path], as_json: bool) -> None:
    for message in result.notices:
        notice(f"{result.input}: {message}")
    if result.error:
        complain(result.error)
    if as_json:
        print(
            json.dumps(
                {"input": result.input, "output": result.output} | asdict(result) | {"also_wrote": extras}, default=str
            )
        )
    elif result.skipped:
        notice(f"{result.output}: already done (--force writes it again)")
    elif not result.error:
        print(printable(f"{result.input} -> {', '.join(map(str, [result.output, *extras]))}"))
        if result.before and result.after:
            print(printable(f"  genre      {_verdict(result.before)} -> {_verdict(result.after)}"))
        left_out = [
            f"{name} (--keep drums passes them through)" if name == "drums" else name for name in result.left_out
        ]
        for heading, names in (
            ("style", [result.style] if result.style else []),
            ("melody", result.melody_from or ["none found"]),
            ("fills", result.fills_from),
            ("rewritten", result.rewritten),
            ("kept", result.kept),
            ("left out", left_out or ["nothing"]),
        ):
            if names:
                print(printable(f"  {heading:10} {', '.join(names)}"))


def _verdict(probabilities: dict[str, float]) -> str:
    genre, probability = max(probabilities.items(), key=lambda item: item[1])
    return f"{genre} {probability:.0%}"
