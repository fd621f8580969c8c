import json
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest

import tuneit
from making import ODE
from tuneit.runtime.devices import Session, missing_for_cuda, with_signed_bytes
from tuneit.runtime.model import SHIPPED, cuda_fault
from tuneit.runtime.sessions import _open


@pytest.mark.skipif(not missing_for_cuda(), reason="this machine has a GPU")
def test_cuda_fails_rather_than_use_the_cpu(cli, song):
    cli("transfer", song, "--to", "jazz", "--device", "cuda").fails(1, "CUDA")


@pytest.mark.cuda
@pytest.mark.skipif(bool(missing_for_cuda()), reason="needs a GPU")
def test_cuda_agrees_with_the_cpu():
    on_gpu = tuneit.load_model(device="cuda")
    assert on_gpu.classifier().session.provider == "CUDAExecutionProvider"
    assert tuneit.score(ODE, model=on_gpu).probabilities == pytest.approx(tuneit.score(ODE).probabilities, abs=0.02)


@pytest.fixture
def without_cudnn(monkeypatch):
    """A GPU whose sessions open and then fail at their first convolution."""

    def fail(*_):
        raise RuntimeError("cuDNN is unavailable\nmore detail")

    def open_session(session, model, options, providers, **keywords):
        real_open(session, model, options, providers[-1:], **keywords)
        if len(providers) > 1:
            session.get_providers, session.io_binding = lambda: ["CUDAExecutionProvider"], fail

    real_open = onnxruntime.InferenceSession.__init__
    monkeypatch.setattr(onnxruntime.InferenceSession, "__init__", open_session)
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: None)
    monkeypatch.setattr("tuneit.runtime.model.missing_for_cuda", lambda: None)
    monkeypatch.setattr("tuneit.runtime.sessions._opener", lambda _: _open)
    cuda_fault.cache_clear()
    yield
    cuda_fault.cache_clear()


def test_a_gpu_that_cannot_convolve_is_not_offered(cli, song, without_cudnn):
    assert json.loads(cli("info", "--json").ok().out)["devices"] == ["cpu"]
    assert tuneit.load_model().for_batch(repays_gpu=True).device == "cpu"
    cli("score", song, "--device", "cuda").fails(1, "cuDNN")
    with pytest.raises(tuneit.DeviceError, match=r"cuDNN is unavailable$"):
        tuneit.score(song, model=replace(tuneit.load_model(), device="cuda"))


def test_the_mlp_for_cuda_takes_signed_bytes_and_answers_alike():
    stored, rolls = (SHIPPED / "mlp.onnx").read_bytes(), tuneit.piano_rolls(ODE)[:, 0].reshape(-1, 64 * 84)
    signed = with_signed_bytes(stored)
    assert np.count_nonzero(np.frombuffer(stored, "u1") != np.frombuffer(signed, "u1")) == 1
    np.testing.assert_allclose(*(Session(model).run("probabilities", rolls) for model in (stored, signed)), atol=1e-5)
