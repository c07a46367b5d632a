"""The `telecaption` command, and the trainers that need the pipeline."""
