"""What the technician's `setup` and `check` do."""
