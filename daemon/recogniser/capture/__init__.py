"""Sound from one card or two, in lockstep, for as long as the box runs."""
