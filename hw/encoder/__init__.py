"""Broadcast caption encoders, and their CEA-608 byte stream."""
