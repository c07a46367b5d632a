"""One patient's visit: its text, and whether the box is listening."""
