"""Learns the statistics that ship in models/data."""
