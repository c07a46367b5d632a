"""How the acoustic model spells a word that it does not know."""
