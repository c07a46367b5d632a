"""From a record's sound to the probabilities of word pieces."""
