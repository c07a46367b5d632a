"""The trained models: their files, and the code that runs them."""
