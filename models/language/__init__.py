"""The language model: its text, its estimation and its file."""
