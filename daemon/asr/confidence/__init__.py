"""Confidence estimation: how likely each word is to be right, its alternatives, and whether to mark it."""
