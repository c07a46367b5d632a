"""Synthetic and borrowed speech, for training and for trials."""
