"""The patient's picture: captions drawn on a camera's video, a framebuffer or a file."""
