"""From spoken words to the text that the patient reads."""
