"""Measuring transcripts and bodies of text, and reports of what was found."""
