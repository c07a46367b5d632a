"""The error that every device raises."""


class DeviceError(Exception):
    """A device or a recording cannot be used. The message is one line for the user."""
