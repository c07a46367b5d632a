"""What is learned: formats, estimators and the shipped statistics."""
