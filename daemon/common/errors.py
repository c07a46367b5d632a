"""The failures that are the user's to mend."""

from hw.errors import DeviceError
from models.files import ModelError


class ConfigError(Exception):
    """The message is one line for the user."""


REFUSALS = (ConfigError, DeviceError, ModelError, OSError)
