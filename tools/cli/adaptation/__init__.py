"""Teaches the acoustic model a voice: labelled speech in, an adapter out. The lab uses it too."""
