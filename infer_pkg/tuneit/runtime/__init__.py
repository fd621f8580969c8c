"""Model folders, and their networks running in ONNX Runtime."""
