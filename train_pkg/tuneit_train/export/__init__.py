"""Runs to a model folder of checked ONNX files."""
