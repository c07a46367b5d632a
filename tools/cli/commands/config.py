"""The `config` command."""

from pathlib import Path
from typing import Annotated

import typer

from daemon.common.errors import ConfigError
from daemon.config import INSTALLED, load_config
from daemon.room.main import require_pause_button
from hw.errors import DeviceError

config_commands = typer.Typer(help="Check a config file.")


@config_commands.command()
def check(file: Annotated[Path, typer.Argument(help="A config file.")] = INSTALLED) -> None:
    """Say whether a config file is valid, without opening any device."""
    config = load_config(file)
    try:
        require_pause_button(config)
        for _, settings in config.devices():
            settings.layout()  # fails if the device's font is missing
    except (ConfigError, DeviceError) as error:
        raise ConfigError(f"{file}: {error}") from None
    typer.echo(f"{file} is good. Devices: {', '.join(name for name, _ in config.devices()) or 'none'}.")
