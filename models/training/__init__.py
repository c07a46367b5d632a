"""Trains adapters for the acoustic model. It needs PyTorch, and captioning never imports it."""
