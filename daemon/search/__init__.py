"""From the probabilities of word pieces to words."""
