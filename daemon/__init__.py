"""The stages from sound to captions, the pipeline, and the loop that joins it to devices."""
