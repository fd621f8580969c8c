import os
import subprocess
import sys

import pytest

from making import ODE

# Stops the program before ONNX Runtime can load with its telemetry on, so even a failing test sends nothing.
GUARD = """
import os, sys
def guard(event, arguments):
    if event == "import" and arguments[0].startswith("onnxruntime") and not os.environ.get("ORT_DISABLE_TELEMETRY"):
        sys.exit("telemetry is on")
sys.addaudithook(guard)
"""


@pytest.mark.parametrize(
    "program",
    [
        "from tuneit.cli import main; main()",
        "import tuneit; tuneit.score(sys.argv[2])",
        "import tuneit_train, onnxruntime",
    ],
)
def test_onnx_runtime_reports_nothing_and_stores_no_identifier(program, tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    environment |= dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"), str(tmp_path))
    subprocess.run([sys.executable, "-c", GUARD + program, "score", ODE], env=environment, check=True)
    assert list(tmp_path.iterdir()) == []
