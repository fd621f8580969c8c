import csv
import io
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import tuneit
from making import GREENSLEEVES, ODE, SAINTS, band, band_file
from tuneit.batching import BatchingSession
from tuneit.classifier import played_phrases
from tuneit.devices import Session
from tuneit.midi.read import read_midi
from tuneit.models import SHIPPED
from tuneit.scoring import score_across_songs
from tuneit.workers import parallel_map

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses /proc and /dev/full")


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "songs"
    (root / "sub").mkdir(parents=True)
    for name in ("a.mid", "a.kar", "b.MIDI", "sub/a.rmi", "notes.txt"):
        shutil.copy(SAINTS if name == "a.kar" else ODE, root / name)
    (root / "bad.mid").write_text("not music")
    return root


def listing(root):
    return sorted(path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file())


def test_a_bad_file_is_a_row_and_the_rest_goes_on_in_order(cli, folder):
    result = cli("score", folder, "--format", "jsonl", "--jobs", 2)
    rows = [json.loads(line) for line in result.out.splitlines()]
    result.fails(1, "bad.mid")
    assert [Path(row["path"]).name for row in rows] == ["a.kar", "a.mid", "b.MIDI", "bad.mid", "a.rmi"]
    assert rows[3] == {"path": str(folder / "bad.mid"), "error": "not a MIDI file"} | dict.fromkeys(
        ["genre", "classic", "jazz", "pop"]
    )
    assert sum(rows[0][genre] for genre in ("classic", "jazz", "pop")) == pytest.approx(1, abs=1e-3)
    assert result.out == cli("score", folder, "--format", "jsonl", "--jobs", 1).out


def test_the_examples_get_their_genres(cli):
    assert [line.split()[0] for line in cli("score", GREENSLEEVES, SAINTS).ok().out.splitlines()] == [
        "genre",
        "classic",
        "jazz",
    ]


def test_batching_across_songs_gives_the_same_scores(model, folder):
    alone = list(tuneit.score_many(folder, jobs=1))
    together = list(score_across_songs([score.path for score in alone], model.classifier(), jobs=1))
    assert [(score.genre, score.error) for score in together] == [(score.genre, score.error) for score in alone]
    assert together[-1].probabilities == pytest.approx(alone[-1].probabilities, abs=1e-3)


def test_songs_that_wait_for_the_device_share_a_batch(model, monkeypatch):
    session, sizes = BatchingSession((SHIPPED / "cnn.onnx").read_bytes()), []
    run_for = Session.run_for
    songs = [played_phrases(read_midi(path))[1].astype(np.float32) for path in (ODE, SAINTS, GREENSLEEVES)]
    alone = [model.classifier().probabilities(song) for song in songs]
    monkeypatch.setattr(Session, "run_for", lambda *call: sizes.append(len(call[2])) or run_for(*call))
    with ThreadPoolExecutor(4) as pool:
        with session.device_lock:
            answers = [pool.submit(session.run, "probabilities", song) for song in [*songs, songs[0][..., :5]]]
            while session.waiting.qsize() < 4:
                time.sleep(0.001)
        for answer, expected in zip(answers, alone, strict=False):
            np.testing.assert_allclose(answer.result(), expected, atol=1e-4)
        assert "dimension" in str(answers[3].exception())
    assert sorted(sizes) == [len(songs[0]), sum(map(len, songs))]


def test_the_threads_that_feed_a_gpu_write_what_processes_do(folder, tmp_path, monkeypatch):
    def written(name):
        results = tuneit.transfer_many(folder, "pop", tmp_path / name, jobs=2)
        return [result.error or result.output.read_bytes() for result in results]

    by_processes = written("processes")
    monkeypatch.setattr("tuneit.transferring.parallel_map", lambda *call, **_: parallel_map(*call, in_threads=True))
    assert written("threads") == by_processes


def blas_threads(_):
    return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]


def test_workers_use_one_blas_thread_and_their_parent_keeps_its_own():
    with threadpool_limits(2, "blas"):
        own = blas_threads(None)
        assert list(parallel_map(blas_threads, range(32), jobs=2)) == [[1] * len(own)] * 32
        assert blas_threads(None) == own


def test_workers_survive_a_session_that_their_parent_has_dropped():
    program = """
import gc
from tuneit.devices import Session
from tuneit.models import SHIPPED
from tuneit.workers import parallel_map
gc.disable()
dropped = [Session((SHIPPED / "cnn.onnx").read_bytes(), threads=2)]
dropped.append(dropped)
del dropped
print(len(list(parallel_map(gc.collect, [2] * 4, jobs=2))))
"""
    assert subprocess.check_output([sys.executable, "-c", program], timeout=60).strip() == b"4"


def test_phrases_and_the_mlp_go_to_a_csv_file(cli, tmp_path):
    cli("score", ODE, "--phrases", "--classifier", "mlp", "-o", tmp_path / "out.csv").ok()
    assert [row["phrase"] for row in csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text()))] == [
        "1",
        "2",
        "3",
        "4",
    ]
    cli("score", ODE, "-o", tmp_path / "out.csv").fails(1, "--force")
    cli("score", ODE, "--classifier", "oracle").fails(2, "cnn, mlp")


def test_drums_alone_get_no_genre(cli, tmp_path):
    (tmp_path / "drums.mid").write_bytes(band_file({9: band()[9]}))
    assert json.loads(cli("score", tmp_path, "--format", "jsonl").out)["genre"] is None


def test_file_names_stay_text(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["=SUM(A1).mid", "[red]\x1b[2Jx.mid"]
    for name in names:
        shutil.copy(ODE, name)
    assert cli("score", names[0], "--format", "csv").out.splitlines()[1].startswith("./=SUM(A1).mid,")
    for result in (cli("score", names[1]), cli("transfer", names[1], "--to", "pop"), cli("info", names[1])):
        assert "[red]\\x1b[2Jx" in result.out and "\x1b" not in result.out


def test_a_folder_keeps_its_shape_and_a_rerun_finishes_what_is_missing(cli, folder):
    out = folder / "out"
    assert cli("transfer", folder, "--to", "pop", "-o", out).code == 1
    assert listing(out) == ["a-2.mid", "a.mid", "b.mid", "sub/a.mid"]
    assert (out / "a.mid").read_bytes() != (out / "a-2.mid").read_bytes() == (out / "b.mid").read_bytes()
    (folder / "bad.mid").unlink()
    (out / "b.mid").unlink()
    again = cli("transfer", folder, "--to", "pop", "-o", out, "--json").ok()
    assert [json.loads(line)["skipped"] for line in again.out.splitlines()] == [True, True, False, True]
    assert listing(out) == ["a-2.mid", "a.mid", "b.mid", "sub/a.mid"]


def test_a_rerun_with_other_settings_does_not_pass_for_done(cli, folder, tmp_path):
    cli("transfer", folder / "sub", "--to", "jazz", "-o", tmp_path / "out").ok()
    for changed in (["--to", "pop"], ["--to", "jazz", "--seed", 1]):
        cli("transfer", folder / "sub", *changed, "-o", tmp_path / "out").fails(1, "already exists")


def test_outputs_beside_their_inputs_do_not_become_inputs(cli, folder):
    for genre in ("pop", "pop", "jazz"):
        cli("transfer", folder / "sub", "--to", genre).ok()
    assert listing(folder / "sub") == ["a.jazz.mid", "a.pop.mid", "a.rmi"]


def test_a_batch_never_replaces_one_of_its_inputs(cli, folder):
    shutil.copy(SAINTS, folder / "sub/a.pop.mid")
    cli("transfer", folder / "sub", "--to", "pop", "--force").fails(1, "a.pop.mid", "input")
    assert (folder / "sub/a.pop.mid").read_bytes() == SAINTS.read_bytes()


def test_an_empty_folder_is_an_error(cli, tmp_path):
    cli("score", tmp_path).fails(1, "no MIDI files")
    cli("transfer", tmp_path, "--to", "pop").fails(1, "no MIDI files")


@pytest.fixture
def running(tmp_path):
    """A long folder transfer that has finished its first song."""
    (tmp_path / "in").mkdir()
    for number in range(600):
        shutil.copy(ODE, tmp_path / f"in/{number}.mid")
    arguments = ["transfer", tmp_path / "in", "--to", "jazz", "-o", tmp_path / "out", "--jobs", "2", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, "-m", "tuneit", *arguments], **pipes, text=True, start_new_session=True
    ) as process:
        process.stdout.readline()
        yield process
    assert 0 < len(listing(tmp_path / "out")) < 600
    assert len({path.read_bytes() for path in (tmp_path / "out").iterdir()}) == 1


@linux_only
def test_ctrl_c_stops_cleanly(running):
    os.killpg(running.pid, signal.SIGINT)
    assert "Traceback" not in running.communicate(timeout=60)[1]
    assert running.returncode == 130


@linux_only
def test_a_killed_worker_gets_one_line(running):
    worker = Path(f"/proc/{running.pid}/task/{running.pid}/children").read_text().split()[0]
    os.kill(int(worker), signal.SIGKILL)
    (line,) = running.communicate(timeout=60)[1].splitlines()
    assert "worker" in line and running.returncode == 1


@linux_only
def test_a_closed_pipe_is_quiet(running):
    running.stdout.close()
    assert running.stderr.read() == ""


@linux_only
def test_a_full_disk_gets_one_line_and_leaves_no_file(tmp_path):
    import resource

    with Path("/dev/full").open("w") as full:
        finished = subprocess.run(
            [sys.executable, "-m", "tuneit", "score", ODE], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert (finished.returncode, finished.stderr) == (1, "error: cannot write the results: No space left on device\n")
    finished = subprocess.run(
        [sys.executable, "-B", "-m", "tuneit", "transfer", ODE, "--to", "pop", "-o", tmp_path / "out.mid"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)),
        capture_output=True,
        text=True,
    )
    assert finished.stderr == f"error: {tmp_path / 'out.mid'}: cannot write: File too large\n"
    assert listing(tmp_path) == []
