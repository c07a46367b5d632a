"""Process 1, `telecaption run`: it captures sound, recognises it, and sends the words to the room."""
