"""The doctor's page: a device of the room, which serves a paired browser."""
