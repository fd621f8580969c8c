import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from making import ODE, SAINTS, listing

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses /proc and /dev/full")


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
