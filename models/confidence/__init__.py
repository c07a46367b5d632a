"""The model that estimates whether a recognised word is right."""
