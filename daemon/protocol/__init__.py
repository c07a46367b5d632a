"""The types that cross a boundary: events, messages between the processes, and commands."""
