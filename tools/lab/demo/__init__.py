"""Makes the demo's recording and the manual's pictures."""
