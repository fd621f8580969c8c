"""What every command shares: options, messages and exit codes."""

import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

import tuneit
from tuneit.batch.files import all_midi_files, atomic_path, check_output, output_path
from tuneit.errors import TuneitError, UsageError
from tuneit.music.text import printable

if TYPE_CHECKING:
    from tuneit.batch.sources import Source

FAILED, WRONG_USAGE = 1, 2
STREAM = "-"

ModelOption = Annotated[
    Path | None, typer.Option("--model", metavar="DIR", help="A model folder, for the shipped one.")
]
DeviceOption = Annotated[str, typer.Option("--device", metavar="auto|cpu|cuda", help="Where the networks run.")]
ForceOption = Annotated[bool, typer.Option("--force", help="Replace outputs that exist.")]
JobsOption = Annotated[int | None, typer.Option("--jobs", min=1, help="Processes to use.", show_default="one a core")]
MelodyOption = Annotated[
    list[str] | None,
    typer.Option(
        "--melody-track",
        metavar="PART",
        help="Where the tune is: a track's number, ch3 or a name. Repeatable.",
        show_default="detected",
    ),
]
OutputOption = Annotated[str | None, typer.Option("--output", "-o", metavar="FILE", help="Write here, not to stdout.")]
ChartOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Play these chords: tuneit chart's text, edited, or your own.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def new_app(summary: str, example: str, completion: bool = True) -> typer.Typer:
    app = typer.Typer(
        help=summary,
        epilog=f"Example: {example}",
        no_args_is_help=True,
        add_completion=completion,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )

    @app.callback()
    def options(
        _: Annotated[
            bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
        ] = False,
    ) -> None:
        pass

    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"tuneit {tuneit.__version__}")
        raise typer.Exit


def source_of(path: Path) -> "Source":
    """The argument "-" is standard input."""
    if str(path) != STREAM:
        return path
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError("- reads a MIDI file from standard input, and none is piped in")
    return sys.stdin.buffer


def checked_output(output: str | None, inputs: list[Path], force: bool) -> Path | None:
    """None for standard output."""
    if not output or output == STREAM:
        return None
    check_output(output_path(output), all_midi_files(inputs), force)
    return Path(output)


@contextmanager
def opened(file: Path | None) -> Iterator[TextIO]:
    if file is None:
        yield sys.stdout
        return
    with atomic_path(file) as partial, partial.open("w", encoding="utf-8", newline="") as stream:
        yield stream


def notice(message: object) -> None:
    print(printable(message), file=sys.stderr)


def complain(message: object) -> None:
    notice(f"error: {message}")


def run(app: typer.Typer, name: str) -> None:
    # Being terminated unwinds as Ctrl-C does, which removes any file in the making.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows would give a pipe its legacy code page.
        encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace", line_buffering=True)
    try:
        try:
            app(prog_name=name)
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except TuneitError as error:
        complain(error)
        sys.exit(WRONG_USAGE if isinstance(error, UsageError) else FAILED)
    except MemoryError:
        complain("out of memory")
        sys.exit(FAILED)
    except OSError as error:
        complain(f"{error.filename or 'cannot write the results'}: {error.strerror or error}")
        # Python would try to flush the same output again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(FAILED)
