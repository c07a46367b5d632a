"""Telecaption and its peers, side by side: `python -m tools.lab.benchmark`."""
