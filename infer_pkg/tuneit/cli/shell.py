"""What every command shares: options, messages and exit codes."""

import atexit
import gc
import io
import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from tuneit.errors import TuneitError, UsageError
from tuneit.report.text import printable

FAILED, WRONG_USAGE = 1, 2

ModelOption = Annotated[
    Path | None, typer.Option("--model", metavar="DIR", help="A model folder, for the shipped one.")
]
DeviceOption = Annotated[str, typer.Option("--device", metavar="auto|cpu|cuda", help="Where the networks run.")]
ForceOption = Annotated[bool, typer.Option("--force", help="Replace outputs that exist.")]
JobsOption = Annotated[int | None, typer.Option("--jobs", min=1, help="Processes to use.", show_default="one a core")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def new_app(summary: str, example: str, completion: bool = True) -> typer.Typer:
    return typer.Typer(
        help=summary,
        epilog=f"Example: {example}",
        no_args_is_help=True,
        add_completion=completion,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


def notice(message: object) -> None:
    print(printable(message), file=sys.stderr)


def complain(message: object) -> None:
    notice(f"error: {message}")


def run(app: typer.Typer, name: str) -> None:
    # Being terminated unwinds as Ctrl-C does, which removes any file in the making.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Python's last searches for garbage would take a seventh of a short run, to free memory that is going anyway.
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        app(prog_name=name)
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
