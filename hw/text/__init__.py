"""Captions as text: on a terminal, in subtitle files, and in the character sets of devices."""
