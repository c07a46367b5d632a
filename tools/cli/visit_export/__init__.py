"""A stored visit transcript, for people to read."""
