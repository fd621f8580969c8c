import pytest

import tuneit
from making import ODE
from tuneit.runtime.devices import missing_for_cuda


@pytest.mark.skipif(not missing_for_cuda(), reason="this machine has a GPU")
def test_cuda_fails_rather_than_use_the_cpu(cli, song):
    cli("transfer", song, "--to", "jazz", "--device", "cuda").fails(1, "CUDA")


@pytest.mark.cuda
@pytest.mark.skipif(bool(missing_for_cuda()), reason="needs a GPU")
def test_cuda_agrees_with_the_cpu():
    on_gpu = tuneit.load_model(device="cuda")
    assert on_gpu.classifier().session.provider == "CUDAExecutionProvider"
    assert tuneit.score(ODE, model=on_gpu).probabilities == pytest.approx(tuneit.score(ODE).probabilities, abs=0.02)
