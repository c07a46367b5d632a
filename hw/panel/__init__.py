"""The doctor's display, light and buttons."""
