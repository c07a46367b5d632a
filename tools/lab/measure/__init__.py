"""Measures the product with the yardstick in ../shared."""
