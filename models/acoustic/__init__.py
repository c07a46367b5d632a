"""The acoustic model: its checkpoint, its conversion to ONNX, and running it."""
