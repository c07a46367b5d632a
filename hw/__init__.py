"""One module for each device or wire protocol."""
