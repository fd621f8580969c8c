from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from tuneit.cli.shell import ForceOption, JobsOption
from tuneit.cli.tables import markdown_table
from tuneit.errors import UsageError
from tuneit.report.text import printable
from tuneit_train.cli.options import GenresOption, MoreGenres, all_genres


def prepare(
    source: Annotated[
        Path, typer.Argument(help="A folder with one folder of MIDI files a genre, or Brunner's phrases.")
    ],
    out: Annotated[Path, typer.Option(metavar="DATA", help="The folder to write.")],
    genres: GenresOption = None,
    more_genres: MoreGenres = None,
    drop_channel: Annotated[
        list[str] | None,
        typer.Option(metavar="FOLDER:N", help="Ignore channel N, from 1, in the files under folders of this name."),
    ] = None,
    leave_out: Annotated[
        Path | None,
        typer.Option(metavar="LIST", help="A text file of songs to leave out, one path from SOURCE a line."),
    ] = None,
    jobs: JobsOption = None,
    force: ForceOption = False,
) -> None:
    """Encode music as one data set, split by piece into train, validation and test."""
    from tuneit_train.data import prepare as preparing
    from tuneit_train.data.dataset import SPLITS

    drops = [_folder_and_channel(text) for text in drop_channel or []]
    prepared = preparing.prepare(source, out, all_genres(genres, more_genres), drops, jobs, force, leave_out)
    counts = prepared.counts()
    rows = [[genre, *(counts[genre, split] for split in SPLITS)] for genre in sorted({genre for genre, _ in counts})]
    print(markdown_table(["genre", *SPLITS], rows))
    for reason, count in Counter(prepared.left_out.values()).most_common():
        print(printable(f"left out {count}: {reason}"))


def _folder_and_channel(text: str) -> tuple[str, int]:
    folder, _, channel = text.rpartition(":")
    if not folder or not channel.isdecimal() or not 1 <= int(channel) <= 16:
        raise UsageError(
            f"--drop-channel takes a folder's name and a channel from 1 to 16, like pop909-cl:2, not '{text}'"
        )
    return folder, int(channel) - 1
