"""The demo's consultation and terminal room, and what makes the manual's pictures."""
