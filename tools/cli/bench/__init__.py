"""The measurements of `telecaption bench --room`."""
