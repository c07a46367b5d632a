"""The acoustic model: its checkpoint, its conversion, and running it."""
