"""How likely each word is to be right, what else it may have been, and whether that matters."""
