"""The model that places commas, full stops and question marks."""
