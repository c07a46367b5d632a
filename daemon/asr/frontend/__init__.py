"""From two channels of sound to acoustic model output, for the speech of the lapel alone."""
