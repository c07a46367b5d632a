"""Speech recognition. It reads no clock and opens no device, so `run`, `replay` and `transcribe` share it."""
