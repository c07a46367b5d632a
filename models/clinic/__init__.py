"""What a clinic teaches its box: its own words, and a profile for each doctor."""
