"""The acoustic front end: echo cancellation, voice activity, endpointing, features and the encoder."""
