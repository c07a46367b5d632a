"""How far two bodies of text differ (Gur, 4.2 and 4.4)."""
