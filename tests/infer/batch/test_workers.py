import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

from threadpoolctl import threadpool_info, threadpool_limits

from tuneit.batch.workers import parallel_map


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
from tuneit.runtime.devices import Session
from tuneit.runtime.model import SHIPPED
from tuneit.batch.workers import parallel_map
gc.disable()
dropped = [Session((SHIPPED / "cnn.onnx").read_bytes(), threads=2)]
dropped.append(dropped)
del dropped
print(len(list(parallel_map(gc.collect, [2] * 4, jobs=2))))
"""
    assert subprocess.check_output([sys.executable, "-c", program], timeout=60).strip() == b"4"


def test_windows_gets_no_more_workers_than_it_allows(monkeypatch):
    asked = []
    monkeypatch.setattr("tuneit.batch.workers.sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr("tuneit.batch.workers._processes", lambda jobs: asked.append(jobs) or ThreadPoolExecutor(1))
    assert len(list(parallel_map(abs, range(999), jobs=128))) == 999 and asked == [61]
