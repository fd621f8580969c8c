from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from tuneit.cli.shell import ForceOption, JobsOption
from tuneit.cli.tables import markdown_table
from tuneit.errors import UsageError
from tuneit.music.text import printable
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
    labelled: Annotated[
        bool, typer.Option("--labelled", help="SOURCE holds labelled music, for the analysis networks.")
    ] = False,
    jobs: JobsOption = None,
    force: ForceOption = False,
) -> None:
    """Encode music as one data set, split by piece into train, validation and test."""
    from tuneit_train.data import prepare as preparing
    from tuneit_train.data.dataset import SPLITS
    from tuneit_train.data.labelled import prepare_labelled

    drops, left_out = [_folder_and_channel(text) for text in drop_channel or []], {}
    if labelled and (genres or more_genres or drops or leave_out):
        raise UsageError("--labelled goes with none of --genres, --drop-channel and --leave-out")
    if labelled:
        counts = Counter((piece.collection, piece.split) for piece in prepare_labelled(source, out, jobs, force))
    else:
        prepared = preparing.prepare(source, out, all_genres(genres, more_genres), drops, jobs, force, leave_out)
        counts, left_out = prepared.counts(), prepared.left_out
    rows = [[genre, *(counts[genre, split] for split in SPLITS)] for genre in sorted({genre for genre, _ in counts})]
    print(markdown_table(["collection" if labelled else "genre", *SPLITS], rows))
    for reason, count in Counter(left_out.values()).most_common():
        print(printable(f"left out {count}: {reason}"))


def _folder_and_channel(text: str) -> tuple[str, int]:
    folder, _, channel = text.rpartition(":")
    if not folder or not channel.isdecimal() or not 1 <= int(channel) <= 16:
        raise UsageError(
            f"--drop-channel takes a folder's name and a channel from 1 to 16, like pop909-cl:2, not '{text}'"
        )
    return folder, int(channel) - 1
