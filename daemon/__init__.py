"""The box's two processes, `recogniser` and `room`, and the packages that they share."""
