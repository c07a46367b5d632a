"""The doctor's light and display."""
