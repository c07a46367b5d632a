"""The one definition of a number, a unit, a dose and a negation, and how captions read as text."""
