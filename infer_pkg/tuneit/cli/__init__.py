"""The tuneit command. Each command parses, calls the Python API and prints; its imports wait until it runs."""

import atexit
import gc
import os

from tuneit.cli import audition, bench, chart, compare, info, score, styles, transfer
from tuneit.cli.shell import FAILED, new_app, run

app = new_app(
    "Rewrite a MIDI song in another genre, and score the genre of many files.", "tuneit transfer song.mid --to jazz"
)
for command, example in (
    (transfer.transfer, "song.mid --to jazz"),
    (chart.chart, "song.mid -o song.txt"),
    (styles.styles, "jazz"),
    (audition.audition, "song.mid --to jazz"),
    (score.score, "songs/ --format csv -o genres.csv"),
    (compare.compare, "song.mid song.jazz.mid"),
    (bench.bench, "--threads 1 --json"),
    (info.info, "song.mid"),
):
    app.command(epilog=f"Example: tuneit {command.__name__} {example}")(command)


def main() -> None:
    # Our matrices are too small to repay starting BLAS threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and mido make many objects and little garbage.
    gc.set_threshold(500_000)
    # Once it has freed a block this large, glibc keeps smaller ones for reuse, which spares most page faults.
    bytes(32_000_000)
    run(app, "tuneit")


def script() -> None:
    """`main` as a whole process. It skips Python's teardown, a fifth of a short run, which only frees memory."""
    code = FAILED
    atexit.register(lambda: os._exit(code))  # registered first, so it runs last
    try:
        main()
    except SystemExit as stop:
        code = int(stop.code or 0)
