"""Opens ONNX models on the CPU or on CUDA, and never takes one for the other."""

import contextlib
import ctypes
import io
import sys
from functools import cache
from typing import Any

import onnxruntime

from tuneit.errors import DeviceError, UsageError
from tuneit.music.arrays import (
    OnnxValue,
)

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
DEVICES = ("auto", "cpu", "cuda")
FATAL_ONLY = 4
# The exhaustive search for convolution algorithms takes longer than a song does.
CUDA_OPTIONS = {"cudnn_conv_algo_search": "HEURISTIC"}

onnxruntime.disable_telemetry_events()  # for Windows tracing, and for programs that loaded it before tuneit
onnxruntime.set_default_logger_severity(FATAL_ONLY)


def check_device(device: str) -> None:
    if device not in DEVICES:
        raise UsageError(f"unknown device '{device}': choose from {', '.join(DEVICES)}")
    if device == "cuda" and (missing := missing_for_cuda()):
        raise DeviceError(f"cannot use CUDA: {missing}")


@cache
def missing_for_cuda() -> str | None:
    """The GPU wheel lists its CUDA provider on any machine, so ask the driver too."""
    if CUDA not in onnxruntime.get_available_providers():
        return "this build of ONNX Runtime has no CUDA provider"
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return "no NVIDIA driver is installed"
    gpus = ctypes.c_int()
    if driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(gpus)) or not gpus.value:
        return "the NVIDIA driver finds no GPU"
    return None


class Session:
    """`threads` of 0 leaves the choice to ONNX Runtime."""

    def __init__(self, model: bytes, device: str = "cpu", threads: int = 0) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, FATAL_ONLY
        # Between runs the other core has numpy's work to do, or none.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        providers: list[Any] = [CPU]
        if device == "cuda":
            providers.insert(0, (CUDA, CUDA_OPTIONS))
            with contextlib.redirect_stdout(io.StringIO()):
                onnxruntime.preload_dlls()
        self._session = onnxruntime.InferenceSession(model, options, providers, enable_fallback=False)
        self.provider: str = self._session.get_providers()[0]
        if device == "cuda" and self.provider != CUDA:
            raise DeviceError("cannot use CUDA: the CUDA and cuDNN libraries did not load; install the [cuda] extra")

    @property
    def metadata(self) -> dict[str, str]:
        return self._session.get_modelmeta().custom_metadata_map

    def run(self, output: str, *inputs: OnnxValue) -> OnnxValue:
        return self.run_for([output], *inputs)[0]

    def run_for(self, outputs: list[str], *inputs: OnnxValue) -> list[OnnxValue]:
        feed = {spec.name: values for spec, values in zip(self._session.get_inputs(), inputs, strict=True)}
        if self.provider == CPU:
            return self._session.run(outputs, feed)
        binding = self._session.io_binding()
        for name, values in feed.items():
            binding.bind_cpu_input(name, values)
        for output in outputs:
            binding.bind_output(output, "cuda")
        self._session.run_with_iobinding(binding)
        return binding.copy_outputs_to_cpu()
