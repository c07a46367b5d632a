"""From two channels of sound to records of the doctor's speech."""
