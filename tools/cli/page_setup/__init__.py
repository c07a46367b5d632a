"""What `telecaption page` does to a box."""
