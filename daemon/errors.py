"""Apart from the config's reader, so that the command can catch it before anything large is imported."""


class ConfigError(Exception):
    """The message is one line for the user."""
