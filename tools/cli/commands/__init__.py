"""The subcommands. The table in tools/cli/main.py names each one's module."""
