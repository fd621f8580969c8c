import shutil

import numpy as np
import pytest

from making import band, band_file
from tuneit_train.data.dataset import SPLITS, Dataset
from tuneit_train.data.pieces import find_pieces, title


def test_copies_of_a_piece_share_a_split_and_bad_files_are_counted(train_cli, corpus, tmp_path):
    source = shutil.copytree(corpus, tmp_path / "songs")
    for number in range(12):
        parts = {channel: [(a, b, pitch + 2) for a, b, pitch in notes] for channel, notes in band(number).items()}
        (source / "Stomp" / f"cover {number} of something.mid").write_bytes(band_file(parts))
    loose = {channel: [(a * 1.137, b * 1.137, pitch) for a, b, pitch in notes] for channel, notes in band().items()}
    (source / "ripple/live.mid").write_bytes(band_file(loose))
    (source / "ripple/empty.mid").touch()
    result = train_cli("prepare", source, "--out", tmp_path / "data").ok()
    assert "left out 1: played in free time" in result.out and "left out 1: the file is empty" in result.out
    data = Dataset(tmp_path / "data")
    split_of = {entry.name: split for genre in data.genres for split in SPLITS for entry in data.entries(genre, split)}
    assert len(split_of) == 38
    assert all(split_of[f"Stomp/{n}Stomp.mid"] == split_of[f"Stomp/cover {n} of something.mid"] for n in range(12))
    train_cli("prepare", source, "--out", tmp_path / "data").fails(1, "--force")


def test_titles_join_versions_but_not_numbered_works():
    names = [
        "all_the_way-1957-kar_jpp.mid",
        "all_the_way_mw.mid",
        "AllTheWay.mid",
        "Frank_-_All_The_Way.mid",
        "alltheway2.mid",
    ]
    assert set(map(title, names)) == {"alltheway"}
    assert len(set(find_pieces(["Waltz op64 n1.mid", "Waltz op64 n2.mid"], [np.zeros(0, int)] * 2))) == 2


def test_a_channel_of_labels_can_be_dropped(train_cli, corpus, tmp_path):
    train_cli("prepare", corpus, "--out", tmp_path, "--drop-channel", "ripple:2").ok()
    channels = {
        genre: set(next(Dataset(tmp_path).songs(genre, "test")).pitched["channel"]) for genre in ("ripple", "stomp")
    }
    assert channels == {"ripple": {0, 2}, "stomp": {0, 1, 2}}


@pytest.mark.parametrize("form", ["archive", "tree"])
def test_brunners_phrases_keep_their_test_set_and_order(train_cli, published, tmp_path, form):
    source = tmp_path / ("phrases.npz" if form == "archive" else "tree")
    np.savez(tmp_path / "phrases.npz", **published)
    for key, rolls in published.items():
        genre, split = key.split("_")
        for pair in ("JP_X", "JC_X"):
            (tmp_path / "tree" / pair / split).mkdir(parents=True, exist_ok=True)
            for number, roll in enumerate(rolls, 1):
                np.save(tmp_path / "tree" / pair / split / f"{genre}_piano_{split}_{number}.npy", roll[..., None])
    train_cli("prepare", source, "--out", tmp_path / "data").ok()
    data = Dataset(tmp_path / "data")
    for split, expected in (("test", published["jazz_test"]), ("validation", published["jazz_train"][18:])):
        entries = sorted(data.entries("jazz", split), key=lambda entry: entry.name)
        assert (np.concatenate([data.phrases(entry)[:, 0] for entry in entries]) == expected).all()


def test_wrong_sources_and_data_get_one_line(train_cli, tmp_path):
    train_cli("prepare", tmp_path / "absent", "--out", tmp_path / "data").fails(1, "absent")
    train_cli("prepare", tmp_path, "--out", tmp_path / "data").fails(1, "no usable music")
    train_cli("classifier", "--data", tmp_path, "--kind", "nb", "--out", tmp_path / "run").fails(
        1, "not a prepared data set"
    )


def test_listed_songs_are_left_out_and_the_others_keep_their_split(train_cli, corpus, data, tmp_path):
    def splits(prepared):
        return {entry.name: split for split in SPLITS for entry in prepared.entries("stomp", split)}

    expected, listing = splits(data), tmp_path / "wrong-genre.txt"
    unwanted = [entry.name for entry in data.entries("stomp", "train", 3)]
    listing.write_text("# not stomps\r\n\r\n" + "\r\n".join(unwanted), "utf-8-sig")
    result = train_cli("prepare", corpus, "--out", tmp_path / "data", "--leave-out", listing).ok()
    assert "left out 3: listed to leave out" in result.out
    assert splits(Dataset(tmp_path / "data")) == {
        name: split for name, split in expected.items() if name not in unwanted
    }
    listing.write_text("Stomp/absent.mid")
    train_cli("prepare", corpus, "--out", tmp_path / "other", "--leave-out", listing).fails(1, listing, "absent.mid")


def test_a_name_that_matches_nothing_is_an_error(train_cli, corpus, published, tmp_path):
    def prepare(source, *options):
        return train_cli("prepare", source, "--out", tmp_path / "data", *options)

    prepare(corpus, "--genres", "stomp", "riple").fails(2, "riple", "ripple, stomp")
    prepare(corpus, "--drop-channel", "riple:2").fails(2, "riple")
    prepare(corpus, "--drop-channel", f"{corpus.parent.name}:2").fails(2, corpus.parent.name)
    source = shutil.copytree(corpus, tmp_path / "songs")
    (source / "Stomp/notes.txt").touch()
    (tmp_path / "list.txt").write_text("Stomp/notes.txt")
    prepare(source, "--leave-out", tmp_path / "list.txt").fails(1, "notes.txt")
    np.savez(tmp_path / "phrases.npz", **published)
    prepare(tmp_path / "phrases.npz", "--genres", "jazz", "rock").fails(2, "rock")
    prepare(tmp_path / "phrases.npz", "--drop-channel", "jazz:2").fails(2, "phrases")
    (tmp_path / "list.txt").write_text(f"{source}/Stomp/0Stomp.mid\n.\\Stomp\\1Stomp.mid\nripple/../Stomp/2Stomp.mid")
    assert "left out 3: listed" in prepare(source, "--leave-out", tmp_path / "list.txt").ok().out
