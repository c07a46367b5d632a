"""The patient's captions, for each output."""
