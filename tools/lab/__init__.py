"""Training, measuring, the benchmark and emulators. None of it is packaged."""
