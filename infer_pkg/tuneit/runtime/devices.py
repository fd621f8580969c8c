"""Opens ONNX models on the CPU or on CUDA, and never takes one for the other."""

import contextlib
import ctypes
import io
import sys
from collections.abc import Iterator
from functools import cache
from typing import Any

import onnxruntime

from tuneit.errors import DeviceError, ModelError, UsageError
from tuneit.music.arrays import OnnxValue

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
DEVICES = ("auto", "cpu", "cuda")
FATAL_ONLY = 4
# A Cast's attribute as ONNX stores it, and two of its values.
CAST_TO, UINT8, INT8 = b"\n\x02to\x18%c\xa0\x01\x02", 2, 3
# The exhaustive search for convolution algorithms takes longer than a song does.
CUDA_OPTIONS = {"cudnn_conv_algo_search": "HEURISTIC"}

onnxruntime.disable_telemetry_events()  # for Windows tracing, and for programs that loaded it before tuneit
onnxruntime.set_default_logger_severity(FATAL_ONLY)


def check_device(device: str) -> None:
    if device not in DEVICES:
        raise UsageError(f"unknown device '{device}': choose from {', '.join(DEVICES)}")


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


def with_signed_bytes(model: bytes) -> bytes:
    """The quantised MLP casts its roll of noughts and ones to unsigned bytes, which are far faster on a CPU.

    CUDA multiplies only signed ones, and ONNX Runtime would quietly hand that product back to the CPU.
    """
    return model.replace(CAST_TO % UINT8, CAST_TO % INT8) if b"MatMulInteger" in model else model


class Session:
    """`threads` of 0 leaves the choice to ONNX Runtime."""

    def __init__(self, model: bytes, device: str = "cpu", threads: int = 0, name: str = "the network") -> None:
        self.name, self.device = name, device
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, FATAL_ONLY
        # Between runs the other core has numpy's work to do, or none.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # Sizes change with every song, and memory that numpy has just freed is quicker to get than a network's own.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        providers: list[Any] = [CPU]
        if device == "cuda":
            model = with_signed_bytes(model)
            providers.insert(0, (CUDA, CUDA_OPTIONS))
            with contextlib.redirect_stdout(io.StringIO()):
                onnxruntime.preload_dlls()
        with self._own_errors("load"):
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
        with self._own_errors("run"):
            return self._session.run(outputs, feed) if self.provider == CPU else self._run_bound(outputs, feed)

    @contextlib.contextmanager
    def _own_errors(self, action: str) -> Iterator[None]:
        try:
            yield
        except MemoryError:
            raise
        except Exception as error:  # ONNX Runtime's errors have no base class of their own
            cause = str(error).strip().partition("\n")[0]
            if self.device == "cuda":
                raise DeviceError(f"cannot use CUDA for {self.name}: {cause}") from error
            raise ModelError(f"{self.name}: ONNX Runtime cannot {action} it: {cause}") from error

    def _run_bound(self, outputs: list[str], feed: dict[str, OnnxValue]) -> list[OnnxValue]:
        binding = self._session.io_binding()
        for name, values in feed.items():
            binding.bind_cpu_input(name, values)
        for output in outputs:
            binding.bind_output(output, "cuda")
        self._session.run_with_iobinding(binding)
        return binding.copy_outputs_to_cpu()
