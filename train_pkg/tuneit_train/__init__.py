"""Trains, exports and evaluates the models that tuneit runs."""

import tuneit  # noqa: F401  # first, because it turns off ONNX Runtime's telemetry
