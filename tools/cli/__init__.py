"""The `telecaption` command. It is all of `tools` that the wheel holds."""
