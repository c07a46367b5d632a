"""Captures synchronised sound from one card or two, for as long as the box runs."""
